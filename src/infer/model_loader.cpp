#include "infer/model_loader.hpp"

#include "base/log.hpp"
#include "base/wait.hpp"

namespace watchword::infer {
namespace {

constexpr Duration first_retry = std::chrono::seconds(15);
constexpr Duration longest_retry = std::chrono::minutes(10);

/// Which tenth of its file a download has reached.
int tenth_of(const std::optional<DownloadProgress>& progress) {
  return progress && progress->total > 0 ? static_cast<int>(progress->bytes * 10 / progress->total) : -1;
}

}  // namespace

ModelLoader::ModelLoader(std::string name, Load load, std::string meanwhile, std::function<void()> tried)
    : name_(std::move(name)),
      load_(std::move(load)),
      meanwhile_(std::move(meanwhile)),
      tried_(std::move(tried)),
      status_{name_},
      thread_([this](const std::stop_token& stop) { keep_loading(stop); }) {}

ModelStatus ModelLoader::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

void ModelLoader::keep_loading(const std::stop_token& stop) {
  for (Duration pause = first_retry;; pause = std::min(pause * 2, longest_retry)) {
    const Result<Loaded> loaded = try_once(stop);
    if (stop.stop_requested()) return;
    {
      const std::scoped_lock lock(mutex_);
      status_ = loaded ? ModelStatus{name_, ModelStatus::State::ready, loaded->name, loaded->note}
                       : ModelStatus{name_, ModelStatus::State::failed, "", loaded.error().message};
    }
    if (tried_) tried_();
    if (loaded) {
      if (!loaded->note.empty()) log::warning("{}", loaded->note);
      return log::info("model {} is ready", loaded->name);
    }
    if (pause == first_retry) log::error("{} ({})", loaded.error().message, meanwhile_);
    if (!sleep_until(mono_now() + pause, stop)) return;
  }
}

Result<ModelLoader::Loaded> ModelLoader::try_once(const std::stop_token& stop) try {
  return load_([this](const DownloadProgress& progress) { show_progress(progress); }, stop);
} catch (const std::exception& exception) {
  return fail(Fault::internal, "model {} did not load: {}", name_, exception.what());
}

void ModelLoader::show_progress(const DownloadProgress& progress) {
  constexpr std::uint64_t megabyte = 1'000'000;
  std::unique_lock lock(mutex_);
  const auto before = std::exchange(status_.download, progress);
  lock.unlock();
  const bool news = !before || before->file != progress.file || tenth_of(progress) > tenth_of(before);
  if (news && progress.total >= megabyte) {
    log::info("downloading {}: {}% of {} MB", progress.file, tenth_of(progress) * 10, progress.total / megabyte);
  }
}

}  // namespace watchword::infer
