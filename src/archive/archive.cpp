#include "archive/archive.hpp"

#include <pthread.h>

#include <ranges>

#include "archive/storage/mismatch.hpp"
#include "base/log.hpp"
#include "base/wait.hpp"

namespace watchword::archive {
namespace {

/// A write or a sync that takes this long has hung. Footage waits in memory for about a minute.
constexpr std::chrono::seconds longest_round(10);

std::jthread repeat(const char* name, Duration interval, std::function<void()> work,
                    std::atomic<MonoTime>* busy_since = nullptr) {
  return std::jthread([=, work = std::move(work)](const std::stop_token& stop) {
    pthread_setname_np(pthread_self(), name);
    while (sleep_until(mono_now() + interval, stop)) {
      if (busy_since != nullptr) *busy_since = mono_now();
      try {
        work();
      } catch (const std::exception& error) {
        log::error("{}: {}", name, error.what());
      }
      if (busy_since != nullptr) *busy_since = MonoTime::max();
    }
  });
}

}  // namespace

Result<std::unique_ptr<Archive>> Archive::open(const std::filesystem::path& data, const config::Storage& settings,
                                               store::Database& database, std::function<void()> changed,
                                               std::shared_ptr<DiskBudget> budget,
                                               std::shared_ptr<const RemoteFootage> remote) {
  using namespace std::chrono_literals;
  if (!budget) budget = std::make_shared<DiskBudget>(data);
  std::unique_ptr<Archive> archive(new Archive(data, settings, database, std::move(changed), std::move(budget)));
  Archive* self = archive.get();
  self->catalog_.share(std::move(remote));
  if (const Result<> held = self->hold_volume(); !held && held.error().fault == Fault::conflict)
    return std::unexpected(held.error());
  self->look_for_mismatches();
  self->writing_ = repeat("record", 200ms, [self] { self->write(false); }, &self->writing_since_);
  self->syncing_ = repeat("record-sync", 500ms, [self] { self->sync(); }, &self->syncing_since_);
  self->keeping_ = repeat("record-keep", 1s, [self] { self->keep(); });
  return archive;
}

Archive::Archive(const std::filesystem::path& data, const config::Storage& settings, store::Database& database,
                 std::function<void()> changed, std::shared_ptr<DiskBudget> budget)
    : changed_(std::move(changed)),
      budget_(std::move(budget)),
      database_(database),
      volume_(Layout(data), lists_footage(&database)),
      catalog_(Layout(data), database),
      storage_(settings, catalog_, database, *budget_, [this] { return writing_problems(); }),
      mismatches_(noted_mismatches(catalog_.layout())) {}

Result<> Archive::hold_volume() {
  const Result<> before = catalog_.available();
  const Result<> held = volume_.hold().and_then([&](bool is_new) {
    if (!is_new && before) return Result<>();
    return catalog_.recover().transform([&] { volume_is_new_ = true; });
  });
  catalog_.set_available(held ? held : fail(Fault::unavailable, "{}", held.error().message));
  if (before && !held) log::error("nothing can be recorded: {}", held.error().message);
  if (!before && held) log::info("{} is back, and recording goes on", catalog_.layout().root().string());
  return held;
}

void Archive::look_for_mismatches() {
  if (!catalog_.available() || !volume_is_new_.exchange(false)) return;
  auto found = find_mismatches(catalog_, database_);
  if (!found) return void(volume_is_new_ = true);
  const std::scoped_lock lock(mutex_);
  mismatches_ = std::move(*found);
}

Archive::~Archive() {
  stop();
  keeping_ = {};
  if (catalog_.available()) std::ignore = catalog_.settle();  // Or else the next start does.
}

void Archive::configure(const SettingsByCamera& cameras, const SettingsByCamera& removed) {
  auto retained = std::make_shared<SettingsByCamera>(cameras);
  retained->insert(removed.begin(), removed.end());
  Recorders next;
  for (const auto& [camera, settings] : cameras) {
    const auto running = recorder(camera);
    if (running) running->configure(settings);
    next[camera] = running ? running : std::make_shared<Recorder>(camera, settings, catalog_, changed_);
  }
  std::unique_lock lock(mutex_);
  cameras_ = std::make_shared<SettingsByCamera>(cameras);
  retained_ = std::move(retained);
  Recorders gone = std::exchange(recorders_, std::move(next));
  std::erase_if(gone, [&](const auto& entry) { return cameras.contains(entry.first); });
  std::ranges::copy(gone | std::views::values, std::back_inserter(retired_));
  lock.unlock();
  // A camera that is added again under this name must not start recording by itself.
  std::error_code ignored;
  for (const std::string& camera : gone | std::views::keys)
    std::filesystem::remove(catalog_.layout().manual_marker(camera), ignored);
}

std::shared_ptr<Recorder> Archive::recorder(const std::string& camera) const {
  const std::scoped_lock lock(mutex_);
  const auto found = recorders_.find(camera);
  return found == recorders_.end() ? nullptr : found->second;
}

void Archive::note(const events::Event& event) const {
  if (const auto found = recorder(event.camera)) found->note(event);
}

void Archive::flush(const std::string& camera, TimeRange range) const {
  if (const auto found = recorder(camera)) found->flush(range.to);
}

Result<> Archive::finish_files(const std::string& camera, UtcTime begun_before) {
  // A file in hand ends at its next keyframe.
  if (const auto found = recorder(camera)) found->end_files();
  const MonoTime limit = mono_now() + std::chrono::seconds(12);
  while (catalog_.available() && catalog_.is_writing(camera, begun_before) && mono_now() < limit)
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  if (!catalog_.is_writing(camera, begun_before)) return {};
  return fail(Fault::unavailable, "the newest file of camera \"{}\" is still being written; ask again in a moment",
              camera);
}

Result<> Archive::delete_footage(const std::string& camera) {
  Result<> finished = finish_files(camera, utc_now());
  return storage_.delete_footage(camera).and_then([&] { return finished; });
}

Result<> Archive::delete_range(const std::string& camera, TimeRange range) {
  flush(camera, range);
  Result<> finished = catalog_.is_writing(camera, range.to) ? finish_files(camera, range.to) : Result<>();
  return storage_.delete_range(camera, range).and_then([&] { return finished; });
}

Problems Archive::problems() const {
  Problems found = storage_.problems();
  const Recorders all = recorders();
  for (const auto& recorder : all | std::views::values)
    std::ranges::move(recorder->lesser_problems(), std::back_inserter(found));
  const std::scoped_lock lock(mutex_);
  std::ranges::copy(mismatches_, std::back_inserter(found));
  return found;
}

Problems Archive::writing_problems() const {
  if (const Result<> here = catalog_.available(); !here) {
    return {{"storage.unavailable", "", "", formatted("Nothing can be recorded or played: {}.", here.error().message),
             "Bring the recordings' folder back. Recording then goes on by itself."}};
  }
  Problems found;
  if (std::min(writing_since_.load(), syncing_since_.load()) < mono_now() - longest_round) {
    found.push_back({"storage.stalled", "", "", "The recordings' disk does not answer, so footage is not being saved.",
                     "Check that disk, or the network to it."});
  }
  for (const auto& [camera, recorder] : recorders()) {
    const std::string failure = recorder->failure();
    if (failure.empty()) continue;
    found.push_back(
        {"recording.failing", camera, "", formatted("Camera \"{}\" is not being recorded: {}.", camera, failure),
         "Check the free space and the permissions of the recordings' disk, and remove stars if it is full."});
  }
  const std::scoped_lock lock(mutex_);
  if (!sync_problem_.empty()) {
    found.push_back({"storage.unsynced", "", "", formatted("Footage may not have reached the disk: {}.", sync_problem_),
                     "Check the recordings' disk for faults."});
  }
  return found;
}

Archive::Recorders Archive::recorders() const {
  const std::scoped_lock lock(mutex_);
  return recorders_;
}

void Archive::stop() {
  if (!writing_.joinable()) return;
  keeping_.request_stop();
  syncing_.request_stop();
  writing_ = {};
  write(true);
  syncing_ = {};
  sync();
}

void Archive::write(bool last) {
  std::ignore = hold_volume();
  std::unique_lock lock(mutex_);
  const auto cameras = cameras_;
  const Recorders recorders = recorders_;
  const auto retired = std::exchange(retired_, {});
  lock.unlock();
  for (const auto& recorder : retired) {
    recorder->write({});
    recorder->finish();
  }
  const StorageStatus status = storage_.status();
  for (const auto& [camera, recorder] : recorders) {
    if (last) recorder->end_stream();
    const Recorder::Writing writing = recorder->write(file_limits(camera, *cameras, status));
    if (writing != Recorder::Writing::idle) storage_.note_writing(writing == Recorder::Writing::disk_full);
    if (last) recorder->finish();
  }
}

void Archive::sync() {
  const std::string problem = catalog_.sync().error_or(Error()).message;
  std::unique_lock lock(mutex_);
  const bool news = std::exchange(sync_problem_, problem) != problem;
  lock.unlock();
  if (news && !problem.empty()) log::error("cannot sync a recording: {}", problem);
}

void Archive::keep() {
  look_for_mismatches();
  std::unique_lock lock(mutex_);
  const auto cameras = retained_;
  lock.unlock();
  if (cameras) storage_.keep(*cameras);
}

/// Only whole files are pruned, so they are small beside every limit.
FileLimits Archive::file_limits(const std::string& camera, const SettingsByCamera& cameras,
                                const StorageStatus& status) const {
  constexpr std::uint64_t files_in_a_limit = 8;
  const config::Storage overall = storage_.settings();
  const config::FootageLimits own = limits_of(camera, cameras, overall);
  FileLimits limits;
  if (own.max_age) limits.length = std::min(limits.length, *own.max_age / 4);
  if (own.max_bytes) limits.bytes = std::min(limits.bytes, *own.max_bytes / files_in_a_limit);
  // On a disk that others have filled, the limit in force may be next to nothing.
  constexpr std::uint64_t least_limit = 4'000'000;
  for (const std::uint64_t shared : {overall.footage.max_bytes.value_or(0), status.total_bytes / 2,
                                     status.total_bytes == 0 ? 0 : std::max(status.max_bytes, least_limit)}) {
    if (shared > 0) limits.bytes = std::min(limits.bytes, shared / files_in_a_limit / cameras.size());
  }
  return limits;
}

}  // namespace watchword::archive
