#include "archive/storage/audit.hpp"

#include <fcntl.h>

#include <ranges>

#include "archive/storage/mismatch.hpp"
#include "archive/storage/salvage.hpp"
#include "archive/storage/star_copies.hpp"
#include "archive/storage/volume.hpp"

namespace watchword::archive {
namespace {

using Finding = Audit::Finding;

Result<std::set<store::Recording>> all_rows(const store::Database* database) {
  std::set<store::Recording> rows;
  for (store::RecordingQuery query{.limit = 10'000, .everywhere = true}; database != nullptr;
       query.after = *rows.rbegin()) {
    const auto page = database->find_recordings(query);
    if (!page) return std::unexpected(page.error());
    rows.insert(page->begin(), page->end());
    if (std::ssize(*page) < query.limit) break;
  }
  return rows;
}

Result<std::vector<store::Star>> find_lost_stars(const Layout& layout, const store::Database* database) {
  auto copies = on_disk([&] { return StarCopies(layout).read(); });
  if (!copies || database == nullptr) return copies;
  return database->stars("").transform([&](const std::vector<store::Star>& stars) {
    std::erase_if(*copies, [&](const store::Star& copy) {
      return std::ranges::any_of(
          stars, [&](const store::Star& star) { return star.camera == copy.camera && star.range == copy.range; });
    });
    return std::move(*copies);
  });
}

class Auditor {
 public:
  Auditor(const Layout& layout, std::set<store::Recording> rows, Depth depth)
      : layout_(layout), rows_(std::move(rows)), depth_(depth) {}

  Audit run() && {
    for (const std::string& camera : layout_.cameras()) {
      for (const auto& entry : std::filesystem::directory_iterator(layout_.root() / camera)) {
        if (entry.is_symlink() || !entry.is_directory()) {
          examine(camera, entry);
          continue;
        }
        std::error_code pruned_meanwhile;
        for (const auto& file : std::filesystem::directory_iterator(entry, pruned_meanwhile)) examine(camera, file);
      }
    }
    if (layout_.has_second()) examine_second();
    for (const store::Recording& row : rows_) {
      if (row.node.empty()) audit_.findings.push_back({Finding::Kind::missing, row, layout_.filed(row)});
    }
    std::ranges::stable_sort(audit_.findings, {}, &Finding::recording);
    return std::move(audit_);
  }

 private:
  void examine_second() {
    std::error_code ignored;
    for (const std::string& camera : Layout::cameras_in(layout_.second())) {
      for (const auto& file : std::filesystem::recursive_directory_iterator(layout_.second() / camera)) {
        const auto start = Layout::start_in(file, ".mp4");
        const store::Recording named{camera, start.value_or(UtcTime())};
        if (!start || file.path() != layout_.moved(named) || !file.is_regular_file(ignored)) {
          audit_.foreign += file.is_directory(ignored) ? 0 : 1;
        } else if (!layout_.is_in_first(named) && !exists(layout_.drop_marker(named), ignored)) {
          examine_filed(named, file);
        }
      }
    }
  }

  void examine(const std::string& camera, const std::filesystem::directory_entry& entry) {
    if (entry.path() == layout_.manual_marker(camera) || Layout::start_in(entry, ".gone") ||
        Layout::start_in(entry, Layout::drop_extension) || entry.path().extension() == Layout::star_extension) {
      return;
    }
    const auto start = Layout::start_in(entry, ".mp4");
    const store::Recording named{camera, start.value_or(UtcTime())};
    if (start && entry.path() == layout_.unfiled(named)) {
      rows_.erase(named);
      const auto is_damaged = [&] {
        return !is_same(read_footage(File(entry, O_RDONLY), Depth::header), named) && has_sound_fragment(entry);
      };
      if (on_disk(is_damaged).value_or(false)) return audit_.findings.push_back({Finding::Kind::damaged, named, entry});
      ++audit_.unfiled;
    } else if (start && entry.path() == layout_.filed(named) && !entry.is_symlink() && entry.is_regular_file()) {
      examine_filed(named, entry);
    } else {
      ++audit_.foreign;
    }
  }

  void examine_filed(const store::Recording& named, const std::filesystem::path& path) {
    const auto examined = on_disk([&] { compare_with_row(named, path); });
    if (examined || examined.error().fault == Fault::not_found) return;
    rows_.erase(named);
    audit_.findings.push_back({Finding::Kind::damaged, named, path});
  }

  void compare_with_row(const store::Recording& named, const std::filesystem::path& path) {
    const File file(path, O_RDONLY);
    const auto footage = read_footage(file, depth_);
    if (!is_same(footage, named)) {
      if (rows_.erase(named) == 0 && !has_sound_fragment(path)) return void(++audit_.foreign);
      return audit_.findings.push_back({Finding::Kind::damaged, named, path});
    }
    ++audit_.files;
    audit_.bytes += file.size();

    const auto row = rows_.extract(named);
    // A file that is cut just after a fragment looks whole, but for its row.
    const bool cut = !footage->indexed && !row.empty() && row.value().bytes > file.size();
    if (footage->fragments.empty() || footage->bytes != file.size() || cut)
      return audit_.findings.push_back({Finding::Kind::damaged, named, path});
    const store::Recording held = footage->recording();
    if (row.empty()) {
      audit_.findings.push_back({Finding::Kind::unlisted, held, path});
    } else if (!row.value().node.empty() || row.value().bytes != held.bytes ||
               std::chrono::abs(row.value().end - held.end) > std::chrono::milliseconds(2)) {
      audit_.findings.push_back({Finding::Kind::misstated, held, path});
    }
  }

  const Layout& layout_;
  std::set<store::Recording> rows_;  ///< Those whose file has not been seen yet.
  Depth depth_;
  Audit audit_;
};

}  // namespace

Result<Audit> audit(const Layout& layout, const store::Database* database, Depth depth) {
  if (const Result<> there = Volume(layout, lists_footage(database)).verify(); !there)
    return std::unexpected(there.error());
  if (const Result<> there = layout.verify_second(); !there) return std::unexpected(there.error());
  auto found = all_rows(database).and_then([&](std::set<store::Recording> rows) {
    return on_disk([&] { return Auditor(layout, std::move(rows), depth).run(); });
  });
  if (!found) return found;
  // One that went meanwhile would make its footage seem lost.
  if (const Result<> there = layout.verify_second(); !there) return std::unexpected(there.error());
  auto stars = find_lost_stars(layout, database);
  if (!stars) return std::unexpected(stars.error());
  found->lost_stars = std::move(*stars);
  if (found->findings.empty()) return found;

  // A server may have filed or pruned meanwhile.
  std::error_code ignored;
  std::erase_if(found->findings, [&](const Finding& finding) {
    const bool filed = finding.kind == Finding::Kind::missing &&
                       on_disk([&] {
                         return is_same(read_footage(layout.open(finding.recording), Depth::header), finding.recording);
                       }).value_or(false);
    return filed || exists(layout.marker(finding.recording), ignored);
  });
  return all_rows(database).transform([&](const std::set<store::Recording>& rows) {
    std::erase_if(found->findings, [&](const Finding& finding) {
      if (finding.kind == Finding::Kind::missing) return !rows.contains(finding.recording);
      return finding.kind == Finding::Kind::unlisted &&
             (rows.contains(finding.recording) || !exists(finding.file, ignored));
    });
    return std::move(*found);
  });
}

Result<Audit> rebuild_index(const Layout& layout, store::Database& database, Depth depth) {
  Volume volume(layout, lists_footage(&database));
  if (const auto held = volume.hold(); !held) return std::unexpected(held.error());
  Catalog catalog(layout, database);
  auto found = catalog.recover().and_then([&] { return catalog.settle(); }).and_then([&] {
    return audit(layout, &database, depth);
  });
  if (!found) return found;
  // Stars come first, so that no footage is ever listed without its star.
  for (const store::Star& star : found->lost_stars) {
    if (const auto restored = database.add_star(star); !restored) return std::unexpected(restored.error());
  }
  std::vector<store::Recording> removed;
  std::vector<store::Recording> added;
  for (Finding& finding : found->findings) {
    if (finding.kind == Finding::Kind::damaged) {
      finding.saved = on_disk([&] { return salvage(layout, finding.recording, finding.file); });
      if (finding.saved) removed.push_back(finding.recording);
    } else {
      (finding.kind == Finding::Kind::missing ? removed : added).push_back(finding.recording);
    }
  }
  // The limits were accepted without knowing of this footage, so the next start judges them again.
  if (std::error_code ignored; std::ranges::contains(found->findings, Finding::Kind::unlisted, &Finding::kind))
    std::filesystem::remove(layout.pruning_note(), ignored);
  Result<> done =
      database.remove_recordings(removed).and_then([&] { return database.add_recordings(added); }).and_then([&] {
        return catalog.recover();
      });
  while (done && !catalog.unlisted().empty()) done = catalog.settle();
  return done.and_then([&] { return clear_mismatches(layout); }).and_then([&] { return found; });
}

}  // namespace watchword::archive
