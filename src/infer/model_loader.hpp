#pragma once

#include <mutex>
#include <thread>

#include "infer/model_status.hpp"

namespace watchword::infer {

/// Loads one model on a thread of its own, and keeps trying after a failure, with longer and longer pauses.
/// Destroying it cancels a load and waits for that. Safe on any thread.
class ModelLoader {
 public:
  struct Loaded {
    std::string name;  ///< What the name came to.
    std::string note;  ///< Logged as a warning.
  };

  /// Puts the model where its users find it, before the status says that it is ready.
  using Load = std::function<Result<Loaded>(const ProgressCallback&, std::stop_token)>;

  /// `meanwhile` tells the log what a failure means for the user. `tried` is called on the loader's thread after each
  /// try, once the status shows its end.
  ModelLoader(std::string name, Load load, std::string meanwhile, std::function<void()> tried = {});

  ModelStatus status() const;

 private:
  void keep_loading(const std::stop_token& stop);
  Result<Loaded> try_once(const std::stop_token& stop);
  void show_progress(const DownloadProgress& progress);

  const std::string name_;
  const Load load_;
  const std::string meanwhile_;
  const std::function<void()> tried_;
  mutable std::mutex mutex_;
  ModelStatus status_;
  std::jthread thread_;
};

}  // namespace watchword::infer
