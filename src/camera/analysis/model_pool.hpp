#pragma once

#include <map>
#include <mutex>
#include <set>

#include "infer/model_loader.hpp"
#include "vision/detect/load_detector.hpp"

namespace watchword::camera {

using infer::ModelStatus;

using LoadDetector = std::function<Result<vision::LoadedDetector>(const std::string& name,
                                                                  const infer::ProgressCallback&, std::stop_token)>;

/// Holds one copy of each model that some camera needs. Safe on any thread.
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
    std::shared_ptr<const vision::Detector> detector;
    std::optional<infer::ModelLoader> loader;
  };

  Result<infer::ModelLoader::Loaded> load_into(Entry& entry, const std::string& name,
                                               const infer::ProgressCallback& progress, std::stop_token stop);

  const LoadDetector load_;
  mutable std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace watchword::camera
