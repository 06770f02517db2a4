#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "infer/registry.hpp"

namespace watchword::infer {

struct DownloadProgress {
  std::string file;
  std::uint64_t bytes = 0;
  std::uint64_t total = 0;  ///< Zero while unknown.
};

using ProgressCallback = std::function<void(const DownloadProgress&)>;

/// True for a name with no path in it. A name from the network must be one.
bool is_plain_model_name(std::string_view name);

/// Finds models: in the user's folder, then in the cache, then by download. Safe on many threads and processes.
class ModelStore {
 public:
  /// `folder` may be empty. The cache defaults to watchword/models in the user's cache folder.
  explicit ModelStore(std::filesystem::path folder, std::filesystem::path cache = {});

  const std::filesystem::path& folder() const { return folder_; }
  const std::filesystem::path& cache() const { return cache_; }

  /// Empty when the model is not on this machine.
  std::filesystem::path find(const Model& model) const;

  /// The file or folder for a known detector, the name of a file in the user's folder, or a path.
  Result<std::filesystem::path> fetch(const std::string& name, const ProgressCallback& progress = {},
                                      std::stop_token stop = {}) const;

  /// The same for any other model, such as a Hugging Face repository.
  Result<std::filesystem::path> fetch(const Model& model, const ProgressCallback& progress = {},
                                      std::stop_token stop = {}) const;

 private:
  std::filesystem::path folder_;
  std::filesystem::path cache_;
};

}  // namespace watchword::infer
