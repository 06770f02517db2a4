#include "camera/model_pool.hpp"

#include "base/log.hpp"
#include "base/wait.hpp"

namespace watchword::camera {
namespace {

constexpr Duration first_retry = std::chrono::seconds(15);
constexpr Duration longest_retry = std::chrono::minutes(10);

/// Which tenth of its file a download has reached.
int tenth_of(const std::optional<infer::DownloadProgress>& progress) {
  return progress && progress->total > 0 ? static_cast<int>(progress->bytes * 10 / progress->total) : -1;
}

}  // namespace

void ModelPool::want(const std::set<std::string>& names) {
  std::map<std::string, Entry> unwanted;  // Its threads are joined after the lock is released.
  const std::scoped_lock lock(mutex_);
  unwanted.swap(entries_);
  for (const std::string& name : names) {
    if (auto kept = unwanted.extract(name)) {
      entries_.insert(std::move(kept));
      continue;
    }
    Entry& entry = entries_[name];
    entry.status.name = name;
    entry.loader = std::jthread([this, &entry](const std::stop_token& stop) { keep_loading(entry, stop); });
  }
}

std::shared_ptr<const vision::Detector> ModelPool::find(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(name);
  return found == entries_.end() ? nullptr : found->second.detector;
}

std::vector<ModelStatus> ModelPool::status() const {
  std::vector<ModelStatus> all;
  const std::scoped_lock lock(mutex_);
  all.reserve(entries_.size());
  for (const auto& [name, entry] : entries_) all.push_back(entry.status);
  return all;
}

void ModelPool::keep_loading(Entry& entry, const std::stop_token& stop) {
  const std::string name = entry.status.name;
  const auto show_progress = [&](const infer::DownloadProgress& progress) {
    std::unique_lock lock(mutex_);
    const int before = tenth_of(std::exchange(entry.status.download, progress));
    lock.unlock();
    if (tenth_of(progress) > before) {
      log::info("downloading {}: {}% of {} MB", progress.file, tenth_of(progress) * 10, progress.total / 1'000'000);
    }
  };

  for (Duration pause = first_retry;; pause = std::min(pause * 2, longest_retry)) {
    const auto loaded = load_(name, show_progress, stop);
    if (stop.stop_requested()) return;
    std::unique_lock lock(mutex_);
    if (loaded) {
      entry.status = {name, ModelStatus::State::ready, loaded->name, loaded->note};
      entry.detector = loaded->detector;
      lock.unlock();
      if (!loaded->note.empty()) log::warning("{}", loaded->note);
      return log::info("model {} is ready", loaded->name);
    }
    entry.status = {name, ModelStatus::State::failed, "", loaded.error().message};
    lock.unlock();
    if (pause == first_retry) log::error("{} (motion and tracks run without it)", loaded.error().message);
    if (!sleep_until(mono_now() + pause, stop)) return;
  }
}

}  // namespace watchword::camera
