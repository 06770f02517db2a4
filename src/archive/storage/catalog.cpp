#include "archive/storage/catalog.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>

#include "base/log.hpp"
#include "store/usage.hpp"

namespace watchword::archive {
namespace {

using store::Recording;

constexpr std::size_t most_rows_at_once = 1000;

/// The index goes on only after all before it is on the disk, so a file that has one is whole.
Recording finish_file(const File& file, Footage footage) {
  file.truncate(footage.bytes);
  file.sync();
  // On a full disk it does without.
  if (!footage.indexed && on_disk([&] { append_index(file, footage); })) file.sync();
  return footage.recording();
}

/// A camera whose footage is all in the second folder may have none of its own in the first.
void leave_marker(const std::filesystem::path& path) {
  create_directory(path.parent_path());
  if (!exists(symlink_status(path))) std::ignore = File(path, O_WRONLY | O_CREAT | O_EXCL);
}

bool is_among(const Recording& recording, const store::RecordingQuery& query) {
  return (query.camera.empty() || recording.camera == query.camera) && recording.end > query.range.from &&
         recording.start < query.range.to && (!query.after || recording > *query.after);
}

}  // namespace

Catalog::Opener Catalog::opener() const {
  return [layout = layout_, remote = remote_, here = available()](const Recording& recording) {
    if (recording.node.empty() && !here)
      throw std::system_error(std::make_error_code(std::errc::no_such_device), here.error().message);
    return recording.node.empty() || !remote ? layout.open(recording) : remote->open(recording);
  };
}

bool Catalog::reaches(const Recording& recording) const {
  if (!recording.node.empty()) return remote_ && remote_->reaches(recording.node);
  return available() && (second_available() || layout_.is_in_first(recording));
}

std::unexpected<Error> Catalog::out_of_reach() const {
  const Result<> here = available().and_then([&] { return second_available(); });
  if (!here) return std::unexpected(here.error());
  return fail(Fault::unavailable, "this footage is on a node that is out of reach; see /api/v1/nodes");
}

Result<> Catalog::second_available() const {
  const std::scoped_lock lock(mutex_);
  return second_available_;
}

void Catalog::set_second_available(Result<> available) {
  const std::scoped_lock lock(mutex_);
  second_available_ = std::move(available);
}

Result<> Catalog::available() const {
  const std::scoped_lock lock(mutex_);
  return available_;
}

void Catalog::set_available(Result<> available) {
  const std::scoped_lock lock(mutex_);
  available_ = std::move(available);
}

std::vector<Recording> Catalog::unlisted() const {
  std::vector<Recording> recordings;
  std::ranges::transform(unfiled(), std::back_inserter(recordings), &Unfiled::recording);
  return recordings;
}

Result<> Catalog::recover() {
  std::set<Recording> in_hand;
  std::ranges::copy(unlisted(), std::inserter(in_hand, in_hand.end()));
  return on_disk([&] {
    for (const std::string& camera : layout_.cameras()) {
      adopts_ = true;
      for (const auto& entry : std::filesystem::directory_iterator(layout_.root() / camera)) {
        if (entry.is_symlink() || !entry.is_regular_file()) continue;
        if (const auto start = Layout::start_in(entry, ".gone"); start && entry.file_size() == 0) {
          const std::scoped_lock lock(mutex_);
          removed_.insert({camera, *start});
        }
        const auto start = Layout::start_in(entry, ".mp4");
        if (!start || in_hand.contains({camera, *start})) continue;
        if (const auto done = on_disk([&] { recover_file({camera, *start}); }); !done) {
          log::error("cannot repair a recording: {}", done.error().message);
        }
      }
    }
    for (const Recording& recording : removed()) {
      layout_.remove(recording);
      const std::scoped_lock lock(mutex_);
      unfiled_.erase(recording);
    }
  });
}

void Catalog::recover_file(const Recording& named) {
  const auto path = layout_.unfiled(named);
  const File file(path, O_RDWR);
  auto footage = read_footage(file, Depth::index);
  if (footage && !footage->indexed) footage = read_footage(file, Depth::checksums);
  if (file.size() > 0 && !is_same(footage, named)) {
    return log::warning("{} is not a recording of ours, or its start is damaged; `watchword check` tells more",
                        path.string());
  }
  if (!footage || footage->fragments.empty()) return void(std::filesystem::remove(path));
  if (footage->bytes < file.size())
    log::warning("{} was cut off; its last {} bytes are dropped", path.string(), file.size() - footage->bytes);
  const Recording finished = finish_file(file, *footage);
  const std::scoped_lock lock(mutex_);
  unfiled_[named] = {finished, nullptr, Step::finished};
}

void Catalog::grow(const Recording& recording, const std::shared_ptr<const File>& file) {
  const std::scoped_lock lock(mutex_);
  Unfiled& entry = unfiled_[recording];
  written_ += recording.bytes - entry.recording.bytes;
  entry.recording = recording;
  entry.file = file;
}

void Catalog::close(const Recording& recording) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = unfiled_.find(recording); found != unfiled_.end()) found->second.step = Step::closed;
}

Result<> Catalog::sync() {
  Result<> result;
  for (const Unfiled& entry : unfiled()) {
    if (entry.step == Step::finished) continue;
    auto synced = on_disk([&] { sync(entry); });
    if (!synced && entry.step == Step::closed && available()) synced = on_disk([&] { reopen(entry.recording); });
    if (!synced) result = synced;
  }
  return result;
}

/// A descriptor that failed, as after its share was mounted again, would fail for ever.
void Catalog::reopen(const Recording& named) {
  if (exists(layout_.unfiled(named))) recover_file(named);
  const std::scoped_lock lock(mutex_);
  if (const auto found = unfiled_.find(named); found != unfiled_.end() && found->second.step != Step::finished)
    unfiled_.erase(found);
}

void Catalog::sync(const Unfiled& entry) {
  Recording recording = entry.recording;
  const bool closed = entry.step == Step::closed;
  const auto footage = closed ? read_footage(*entry.file, Depth::index) : std::nullopt;
  if (footage && !footage->fragments.empty()) {
    const Recording held = finish_file(*entry.file, *footage);
    if (footage->bytes < recording.bytes) recording.end = held.end;  // Someone has cut it short.
    recording.bytes = held.bytes;
  } else if (entry.synced_bytes != recording.bytes) {
    entry.file->sync();
  }
  if (entry.synced_bytes == 0) {
    // Someone may have deleted the folder; filing finds that out.
    std::ignore = on_disk([&] {
      sync_folder(layout_.root() / recording.camera);
      sync_folder(layout_.root());
    });
  }
  const std::scoped_lock lock(mutex_);
  const auto found = unfiled_.find(recording);
  if (found == unfiled_.end()) return;
  Unfiled& now = found->second;
  now.synced_bytes = recording.bytes;
  if (closed) now = {recording, nullptr, Step::finished};
}

Result<> Catalog::settle() {
  if (adopts_) {
    if (Result<> adopted = database_.adopt_recordings(); !adopted) return adopted;
    adopts_ = false;
  }
  const Result<> forgotten = forget_removed();
  return file_finished().and_then([&] { return forgotten; });
}

Result<> Catalog::file_finished() {
  std::vector<Recording> finished;
  for (const Unfiled& entry : unfiled()) {
    if (entry.step == Step::finished && finished.size() < most_rows_at_once) finished.push_back(entry.recording);
  }
  if (finished.empty()) return {};
  Result<> result = database_.add_recordings(finished);
  if (!result) return result;
  for (const Recording& recording : finished) {
    const std::scoped_lock staying(moving_);
    // One that cannot be moved is played and pruned where it lies.
    if (auto moved = on_disk([&] { layout_.file(recording); }); !moved) result = moved;
    std::error_code error;
    const bool lost = !exists(layout_.filed(recording), error) && !exists(layout_.unfiled(recording), error) && !error;
    if (lost) log::error("{} was deleted just after it was written", layout_.unfiled(recording).string());
    const std::scoped_lock lock(mutex_);
    if (lost) removed_.insert(recording);
    unfiled_.erase(recording);
  }
  return result;
}

Result<> Catalog::remove(std::span<const Recording> recordings) {
  std::set<std::string> cameras;
  for (const Recording& recording : recordings) {
    // On a disk too full for a marker, the space matters more.
    std::ignore = on_disk([&] { leave_marker(layout_.marker(recording)); });
    cameras.insert(recording.camera);
  }
  for (const std::string& camera : cameras) std::ignore = on_disk([&] { sync_folder(layout_.root() / camera); });
  Result<> result;
  for (const Recording& recording : recordings) {
    std::unique_lock lock(mutex_);
    removed_.insert(recording);
    lock.unlock();
    if (auto deleted = on_disk([&] { layout_.remove(recording); }); !deleted) result = deleted;
  }
  return result;
}

Result<> Catalog::take_up(const Recording& named) {
  return on_disk([&] { recover_file(named); });
}

Result<> Catalog::shorten(const Recording& recording, Footage footage, std::size_t fragments) {
  footage.fragments.resize(fragments);
  footage.bytes = footage.fragments.back().offset + sealed_bytes(footage.fragments.back());
  footage.indexed = false;
  const auto cut = [&] {
    const std::scoped_lock staying(moving_);
    return finish_file(layout_.open(recording, true), std::move(footage));
  };
  return on_disk(cut).and_then([&](const Recording& left) { return database_.add_recordings({&left, 1}); });
}

void Catalog::release(const Recording& recording, const File& source, std::uint64_t copied) {
  const auto path = layout_.filed(recording);
  const std::scoped_lock lock(moving_);
  if (source.is_named() && source.size() == copied) std::filesystem::remove(path);
  rmdir(path.parent_path().c_str());  // Only if it is empty.
}

Result<> Catalog::forget_removed() {
  const auto all = removed();
  std::vector<Recording> gone;
  std::ranges::copy(all | std::views::take(most_rows_at_once), std::back_inserter(gone));
  if (gone.empty()) return {};
  std::set<std::filesystem::path> days;
  for (const Recording& recording : gone) days.insert(layout_.filed(recording).parent_path());
  for (const auto& day : days) std::ignore = on_disk([&] { sync_folder(day); });
  // The second folder may be away, so it is left a note of each.
  if (layout_.has_second()) {
    const Result<> noted = on_disk([&] {
      for (const Recording& recording : gone) leave_marker(layout_.drop_marker(recording));
    });
    if (!noted) return noted;
  }

  return database_.remove_recordings(gone).transform([&] {
    std::error_code ignored;
    for (const Recording& recording : gone) {
      if (file_size(layout_.marker(recording), ignored) == 0)
        std::filesystem::remove(layout_.marker(recording), ignored);
      const std::scoped_lock lock(mutex_);
      removed_.erase(recording);
    }
    for (const auto& day : days) rmdir(day.c_str());  // Only if it is empty.
  });
}

Result<std::vector<Recording>> Catalog::find(const store::RecordingQuery& query) const {
  // Memory is read first: a file leaves it only once it has a row.
  std::vector<Recording> waiting = unlisted();
  if (remote_) std::ranges::move(remote_->unfiled(), std::back_inserter(waiting));
  store::RecordingQuery wide = query;
  wide.everywhere = true;
  return find_filed(wide).transform([&](std::vector<Recording> found) {
    std::ranges::copy_if(waiting, std::back_inserter(found),
                         [&](const Recording& each) { return is_among(each, query); });
    std::ranges::stable_sort(found);
    found.erase(std::ranges::unique(found).begin(), found.end());
    if (std::ssize(found) > query.limit) found.resize(query.limit);
    return found;
  });
}

Result<> Catalog::each(store::RecordingQuery query, const std::function<bool(const Recording&)>& take) const {
  for (query.limit = 2000;;) {
    const auto page = find(query);
    if (!page) return std::unexpected(page.error());
    if (!std::ranges::all_of(*page, take) || std::ssize(*page) < query.limit) return {};
    query.after = page->back();
  }
}

Result<std::vector<Recording>> Catalog::find_filed(store::RecordingQuery query) const {
  const std::set<Recording> gone = removed();
  const int limit = std::exchange(query.limit, query.limit + static_cast<int>(gone.size()));
  return database_.find_recordings(query).transform([&](std::vector<Recording> found) {
    std::erase_if(found, [&](const Recording& recording) { return gone.contains(recording); });
    if (std::ssize(found) > limit) found.resize(limit);
    return found;
  });
}

Result<std::map<std::string, std::uint64_t>> Catalog::bytes() const {
  return database_.recorded_bytes().transform([&](std::map<std::string, std::uint64_t> totals) {
    const std::scoped_lock lock(mutex_);
    for (const Recording& recording : removed_)
      totals[recording.camera] -= std::min(totals[recording.camera], recording.bytes);
    // One that a crash left with a row already counts twice until it is filed, so the finished ones are left out.
    for (const auto& [key, entry] : unfiled_)
      totals[key.camera] += entry.step == Step::finished ? 0 : entry.recording.bytes;
    return totals;
  });
}

Result<std::map<std::string, std::uint64_t>> Catalog::starred_bytes() const { return store::starred_bytes(database_); }

bool Catalog::is_writing(const std::string& camera, UtcTime time) const {
  return std::ranges::any_of(unfiled(), [&](const Unfiled& entry) {
    return entry.step != Step::finished && entry.recording.camera == camera && entry.recording.start < time;
  });
}

std::vector<Catalog::Unfiled> Catalog::unfiled() const {
  std::vector<Unfiled> entries;
  const std::scoped_lock lock(mutex_);
  std::ranges::copy(unfiled_ | std::views::values, std::back_inserter(entries));
  return entries;
}

std::set<Recording> Catalog::removed() const {
  const std::scoped_lock lock(mutex_);
  return removed_;
}

}  // namespace watchword::archive
