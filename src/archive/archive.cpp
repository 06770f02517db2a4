#include "archive/archive.hpp"

#include <fcntl.h>
#include <pthread.h>

#include <ranges>

#include "base/log.hpp"
#include "base/wait.hpp"

namespace watchword::archive {
namespace {

std::jthread repeat(const char* name, Duration interval, std::function<void()> work) {
  return std::jthread([name, interval, work = std::move(work)](const std::stop_token& stop) {
    pthread_setname_np(pthread_self(), name);
    while (sleep_until(mono_now() + interval, stop)) {
      try {
        work();
      } catch (const std::exception& error) {
        log::error("{}: {}", name, error.what());
      }
    }
  });
}

}  // namespace

Result<File> lock_recordings(const Layout& layout) {
  return on_disk([&] {
           if (create_directory(layout.root())) permissions(layout.root(), std::filesystem::perms::owner_all);
           return File(layout.root(), O_RDONLY | O_DIRECTORY);
         })
      .and_then([&](File folder) -> Result<File> {
        if (!folder.try_lock())
          return fail(Fault::unavailable, "another Watchword server is recording into {}", layout.root().string());
        return folder;
      });
}

Result<std::unique_ptr<Archive>> Archive::open(const std::filesystem::path& data, const Settings& settings,
                                               store::Database& database, std::function<void()> changed,
                                               [[maybe_unused]] std::shared_ptr<DiskBudget> budget) {
  using namespace std::chrono_literals;
  auto lock = lock_recordings(Layout(data));
  if (!lock) return std::unexpected(lock.error());
  std::unique_ptr<Archive> archive(new Archive(data, settings, database, std::move(*lock), std::move(changed)));
  return archive->shelf_.recover().transform([&] {
    Archive* self = archive.get();
    self->writing_ = repeat("record", 200ms, [self] { self->write(false); });
    self->syncing_ = repeat("record-sync", 500ms, [self] { self->sync(); });
    self->keeping_ = repeat("record-keep", 1s, [self] { self->keep(); });
    return std::move(archive);
  });
}

Archive::Archive(const std::filesystem::path& data, const Settings& settings, store::Database& database, File lock,
                 std::function<void()> changed)
    : lock_(std::move(lock)),
      changed_(std::move(changed)),
      shelf_(Layout(data), database),
      keeper_(settings, shelf_, database) {}

Archive::~Archive() {
  stop();
  keeping_ = {};
  std::ignore = shelf_.settle();  // Or else the next start does.
}

void Archive::configure(const SettingsByCamera& cameras, const SettingsByCamera& removed) {
  auto retained = std::make_shared<SettingsByCamera>(cameras);
  retained->insert(removed.begin(), removed.end());
  Recorders next;
  for (const auto& [camera, settings] : cameras) {
    const auto running = recorder(camera);
    if (running) running->configure(settings);
    next[camera] = running ? running : std::make_shared<Recorder>(camera, settings, shelf_, changed_);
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
    std::filesystem::remove(shelf_.layout().manual_marker(camera), ignored);
}

std::shared_ptr<Recorder> Archive::recorder(const std::string& camera) const {
  const std::scoped_lock lock(mutex_);
  const auto found = recorders_.find(camera);
  return found == recorders_.end() ? nullptr : found->second;
}

void Archive::note(const store::Event& event) const {
  if (const auto found = recorder(event.camera)) found->note(event);
}

void Archive::flush(const std::string& camera, TimeRange range) const {
  if (const auto found = recorder(camera)) found->flush(range.to);
}

Problems Archive::problems() const {
  Problems found;
  if (const std::string problem = keeper_.status().problem; !problem.empty())
    found.push_back({.kind = "storage.failing", .message = problem, .advice = "Check the recordings' disk."});
  return found;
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
  std::unique_lock lock(mutex_);
  const auto cameras = cameras_;
  const Recorders recorders = recorders_;
  const auto retired = std::exchange(retired_, {});
  lock.unlock();
  for (const auto& recorder : retired) {
    recorder->write({});
    recorder->finish();
  }
  for (const auto& [camera, recorder] : recorders) {
    if (last) recorder->end_stream();
    const Recorder::Writing writing = recorder->write(file_limits(camera, *cameras));
    if (writing != Recorder::Writing::idle) keeper_.note_writing(writing == Recorder::Writing::disk_full);
    if (last) recorder->finish();
  }
}

void Archive::sync() {
  const std::string problem = shelf_.sync().error_or(Error()).message;
  if (std::exchange(sync_problem_, problem) != problem && !problem.empty())
    log::error("cannot sync a recording: {}", problem);
}

void Archive::keep() {
  std::unique_lock lock(mutex_);
  const auto cameras = retained_;
  lock.unlock();
  if (cameras) keeper_.keep(*cameras);
}

/// Only whole files are pruned, so they are small beside every limit.
FileLimits Archive::file_limits(const std::string& camera, const SettingsByCamera& cameras) const {
  constexpr std::uint64_t files_in_a_limit = 8;
  const Settings overall = keeper_.settings();
  const FootageLimits own = limits_of(camera, cameras, overall);
  FileLimits limits;
  if (own.max_age) limits.length = std::min(limits.length, *own.max_age / 4);
  if (own.max_bytes) limits.bytes = std::min(limits.bytes, *own.max_bytes / files_in_a_limit);
  for (const std::uint64_t shared : {overall.footage.max_bytes.value_or(0), keeper_.status().total_bytes / 2}) {
    if (shared > 0) limits.bytes = std::min(limits.bytes, shared / files_in_a_limit / cameras.size());
  }
  return limits;
}

}  // namespace watchword::archive
