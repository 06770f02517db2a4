#include "archive/storage/mover.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "archive/storage/retention.hpp"
#include "sched/lane.hpp"

namespace watchword::archive {
namespace {

constexpr std::chrono::seconds mover_patience(30);

/// Never its parents, so nothing is made under the mount point of a share that has gone.
void make_folder_within(const std::filesystem::path& folder) {
  if (create_directory(folder)) sync_folder(folder.parent_path());
}

Problem second_folder_problem(std::string_view cause) {
  return {.kind = "storage.second",
          .message = formatted("The second folder cannot be used: {}.", cause),
          .advice = "Recording goes on in the first folder. Older footage plays again once the second is back."};
}

}  // namespace

FirstFolder FirstFolder::read(const Layout& layout) {
  FirstFolder found;
  std::error_code gone;
  for (const std::string& camera : layout.cameras()) {
    for (const auto& entry : std::filesystem::directory_iterator(layout.root() / camera)) {
      if (const auto start = Layout::start_in(entry, Layout::drop_extension)) found.dropped.push_back({camera, *start});
      if (entry.is_symlink() || !entry.is_directory()) continue;
      for (const auto& file : std::filesystem::directory_iterator(entry, gone)) {
        const auto start = Layout::start_in(file, ".mp4");
        if (!start || file.is_symlink(gone) || file.path() != layout.filed({camera, *start})) continue;
        if (const std::uint64_t bytes = file.file_size(gone); !gone) found.filed.push_back({camera, *start, {}, bytes});
      }
    }
  }
  std::ranges::sort(found.filed);
  return found;
}

void Mover::order(std::filesystem::path path, std::vector<store::Recording> due,
                  std::vector<store::Recording> dropped) {
  // Readers would hang on it too.
  if (is_stalled()) catalog_.set_second_available(fail(Fault::unavailable, "the second folder does not answer"));
  const std::scoped_lock lock(mutex_);
  order_ = Order{std::move(path), std::move(due), std::move(dropped)};
  if (!thread_.joinable()) thread_ = std::jthread(std::bind_front(&Mover::run, this));
  news_.notify_one();
}

std::uint64_t Mover::wanted_bytes() const {
  const std::scoped_lock lock(mutex_);
  return less(needed_, granted_);
}

void Mover::grant(std::uint64_t pruned_bytes) {
  const std::scoped_lock lock(mutex_);
  granted_ += pruned_bytes;
}

Mover::Status Mover::status() const {
  if (is_stalled()) return {.problem = second_folder_problem("it does not answer")};
  const std::scoped_lock lock(mutex_);
  return status_;
}

bool Mover::is_stalled() const { return busy_since_.load() < mono_now() - mover_patience; }

bool Mover::has_new_order() const {
  const std::scoped_lock lock(mutex_);
  return order_.has_value();
}

void Mover::run(const std::stop_token& stop) {
  sched::named_thread("record-move", 10)();
  std::unique_lock lock(mutex_);
  while (news_.wait(lock, stop, [this] { return order_.has_value(); }) && !stop.stop_requested()) {
    const Order order = std::exchange(order_, std::nullopt).value_or(Order());
    needed_ = 0;
    lock.unlock();
    busy_since_ = mono_now();
    const Result<> done = on_disk([&] { return carry_out(order, stop); }).and_then(std::identity());
    const DiskUse disk = measure_disk(catalog_.layout().second(), catalog_.layout().data());
    catalog_.set_second_available(catalog_.layout().verify_second());
    busy_since_ = MonoTime::max();
    lock.lock();
    status_ = {disk.free, disk.total, done ? std::nullopt : std::optional(second_folder_problem(done.error().message))};
  }
}

Result<> Mover::carry_out(const Order& order, const std::stop_token& stop) {
  if (Result<> there = link(order.path).and_then([&] { return catalog_.layout().verify_second(); }); !there)
    return there;
  for (const store::Recording& recording : order.dropped) {
    if (stop.stop_requested()) return {};
    busy_since_ = mono_now();
    drop(recording);
  }
  // One file that cannot be moved must not hold back the rest.
  Result<> result;
  for (std::span due = order.due; !due.empty() && !stop.stop_requested(); due = due.subspan(1)) {
    if (!exists(catalog_.layout().filed(due.front()))) continue;
    if (const Result<bool> room = find_room(due); !room || !*room) return room.transform([](bool) {});
    if (Result<> moved = on_disk([&] { move(due.front(), stop); }); !moved) {
      if (exists(catalog_.layout().filed(due.front())))
        result = catalog_.layout().verify_second().and_then([&] { return moved; });
    } else if (has_new_order()) {
      break;
    }
  }
  return result;
}

/// The data folder's link is all that is remembered of the second folder.
Result<> Mover::link(const std::filesystem::path& path) const {
  const Layout& layout = catalog_.layout();
  if (path.empty()) return {};
  const auto old = layout.has_second() ? read_symlink(layout.second()) : std::filesystem::path();
  const std::string name = "watchword-footage" + (node_.empty() ? "" : "-" + node_);
  const auto wanted = absolute(path) / (old.empty() ? std::filesystem::path(name) : old.filename());
  if (wanted == old) return {};
  if (!is_directory(wanted)) {
    if (!old.empty())
      return fail(Fault::conflict, "storage.second.path has changed; move {} to {}", old.string(), wanted.string());
    if (!is_directory(path)) return fail(Fault::not_found, "there is no folder {}", path.string());
    if (on_one_disk(path, layout.root()) || on_one_disk(path, "/")) {
      return fail(Fault::unavailable,
                  "no other disk or share is mounted at {}; mount it or, to use what is there, create the folder {}",
                  path.string(), wanted.string());
    }
    make_folder_within(wanted);
  }
  const std::filesystem::path draft = layout.second().string() + ".new";
  std::filesystem::remove(draft);
  create_directory_symlink(wanted, draft);
  rename(draft, layout.second());
  sync_folder(layout.data());
  return {};
}

/// For the first of these. False while it waits for older footage to go.
Result<bool> Mover::find_room(std::span<const store::Recording> due) {
  constexpr std::size_t files_at_once = 64;
  const DiskUse disk = measure_disk(catalog_.layout().second(), catalog_.layout().data());
  const std::uint64_t bytes = due.front().bytes;
  const std::uint64_t reserve = usual_reserve(disk.total);
  const std::scoped_lock lock(mutex_);
  // Some shares do not tell their size.
  const bool ample = disk.total == 0 || disk.free >= bytes + reserve;
  if (ample || (granted_ >= bytes && disk.free > bytes)) {
    granted_ = less(granted_, bytes);
    full_since_.reset();
    return true;
  }
  needed_ = std::min(bytes_in(due.first(std::min(due.size(), files_at_once))), std::max(bytes, reserve));
  if (!full_since_) full_since_ = mono_now();
  if (mono_now() - *full_since_ < 4 * mover_patience) return false;
  return fail(Fault::too_large, "it is full, and deleting its oldest footage makes no room");
}

void Mover::drop(const store::Recording& recording) const {
  const Layout& layout = catalog_.layout();
  const auto path = layout.moved(recording);
  // Asked after the file, so that a share which has just gone does not pass for one without it.
  if (std::filesystem::remove(path)) sync_folder(path.parent_path());
  if (!layout.verify_second()) return;
  rmdir(path.parent_path().c_str());  // Only if it is empty.
  std::filesystem::remove(layout.drop_marker(recording));
}

void Mover::move(const store::Recording& recording, const std::stop_token& stop) {
  constexpr std::uint64_t copied_at_once = 4 << 20;
  const Layout& layout = catalog_.layout();
  const auto target = layout.moved(recording);
  const File source(layout.filed(recording), O_RDONLY);
  const std::uint64_t bytes = source.size();
  make_folder_within(layout.second() / recording.camera);
  make_folder_within(target.parent_path());
  // With one name for all, a crash leaves no more than one.
  const auto draft = layout.second() / "moving.part";
  {
    const File copy(draft, O_WRONLY | O_CREAT | O_TRUNC);
    for (std::uint64_t offset = 0; offset < bytes; offset += copied_at_once) {
      if (stop.stop_requested()) return;
      busy_since_ = mono_now();
      copy.append(offset, source.read(offset, std::min(copied_at_once, bytes - offset)));
    }
    copy.sync();
  }
  rename(draft, target);
  sync_folder(target.parent_path());
  catalog_.release(recording, source, file_size(target));
}

}  // namespace watchword::archive
