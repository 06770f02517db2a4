#include "archive/audit.hpp"

#include <fcntl.h>

#include <ranges>

#include "archive/archive.hpp"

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
    for (const store::Recording& row : rows_) {
      if (row.node.empty()) audit_.findings.push_back({Finding::Kind::missing, row, layout_.filed(row)});
    }
    std::ranges::stable_sort(audit_.findings, {}, &Finding::recording);
    return std::move(audit_);
  }

 private:
  void examine(const std::string& camera, const std::filesystem::directory_entry& entry) {
    if (entry.path() == layout_.manual_marker(camera) || Layout::start_in(entry, ".gone")) return;
    const auto start = Layout::start_in(entry, ".mp4");
    const store::Recording named{camera, start.value_or(UtcTime())};
    if (start && entry.path() == layout_.unfiled(named)) {
      ++audit_.unfiled;
      rows_.erase(named);
    } else if (start && entry.path() == layout_.filed(named) && !entry.is_symlink() && entry.is_regular_file()) {
      const auto examined = on_disk([&] { examine_filed(named); });
      if (!examined && examined.error().fault != Fault::not_found) {
        rows_.erase(named);
        audit_.findings.push_back({Finding::Kind::damaged, named, entry});
      }
    } else {
      ++audit_.foreign;
    }
  }

  void examine_filed(const store::Recording& named) {
    const auto path = layout_.filed(named);
    const File file(path, O_RDONLY);
    const auto footage = read_footage(file, depth_);
    // If it has a row, that is found to have no file.
    if (!is_same(footage, named)) return void(++audit_.foreign);
    ++audit_.files;
    audit_.bytes += file.size();

    const auto row = rows_.extract(named);
    if (footage->fragments.empty() || footage->bytes != file.size())
      audit_.findings.push_back({Finding::Kind::damaged, named, path});
    // The row tells what a player is given, which past a bad checksum is still the whole file.
    const auto played = depth_ == Depth::index ? footage : read_footage(file, Depth::index);
    store::Recording held = played && !played->fragments.empty()
                                ? played->recording()
                                : store::Recording{named.camera, named.start, named.start};
    held.bytes = file.size();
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
  auto found = all_rows(database).and_then([&](std::set<store::Recording> rows) {
    return on_disk([&] { return Auditor(layout, std::move(rows), depth).run(); });
  });
  if (!found || found->findings.empty()) return found;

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
  const auto lock = lock_recordings(layout);
  if (!lock) return std::unexpected(lock.error());
  Shelf shelf(layout, database);
  auto found = shelf.recover().and_then([&] { return shelf.settle(); }).and_then([&] {
    return audit(layout, &database, depth);
  });
  if (!found) return found;
  std::vector<store::Recording> removed;
  std::vector<store::Recording> added;
  for (const Finding& finding : found->findings) {
    if (finding.kind != Finding::Kind::damaged)
      (finding.kind == Finding::Kind::missing ? removed : added).push_back(finding.recording);
  }
  return database.remove_recordings(removed).and_then([&] { return database.add_recordings(added); }).and_then([&] {
    return found;
  });
}

bool has_filed_footage(const Layout& layout) {
  const auto has_day = [&](const std::string& camera) {
    return std::ranges::any_of(std::filesystem::directory_iterator(layout.root() / camera), [](const auto& entry) {
      return entry.is_directory() && parse_rfc3339(entry.path().filename().string() + "T00:00:00Z") &&
             !is_empty(entry.path());
    });
  };
  return on_disk([&] { return std::ranges::any_of(layout.cameras(), has_day); }).value_or(false);
}

}  // namespace watchword::archive
