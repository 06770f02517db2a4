#pragma once

#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "infer/model_status.hpp"
#include "vision/load_detector.hpp"

namespace watchword::camera {

using infer::ModelStatus;

using LoadDetector = std::function<Result<vision::LoadedDetector>(const std::string& name,
                                                                  const infer::ProgressCallback&, std::stop_token)>;

/// Holds one copy of each model that some camera needs. Each loads on a thread of its own, which keeps trying after a
/// failure. Safe on any thread.
class ModelPool {
 public:
  explicit ModelPool(LoadDetector load) : load_(std::move(load)) {}
  ~ModelPool() { want({}); }

  /// Starts to load the new names, and lets go of all others. Waits for a load that it cancels.
  void want(const std::set<std::string>& names);

  std::shared_ptr<const vision::Detector> find(const std::string& name) const;
  std::vector<ModelStatus> status() const;

 private:
  struct Entry {
    ModelStatus status;
    std::shared_ptr<const vision::Detector> detector;
    std::jthread loader;
  };

  void keep_loading(Entry& entry, const std::stop_token& stop);

  const LoadDetector load_;
  mutable std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace watchword::camera
