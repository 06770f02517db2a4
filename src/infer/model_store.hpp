#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "infer/catalogue.hpp"

namespace watchword::infer {

struct DownloadProgress {
  std::string file;
  std::uint64_t bytes = 0;
  std::uint64_t total = 0;  ///< Zero while unknown.
};

using ProgressCallback = std::function<void(const DownloadProgress&)>;

/// A model that is known by name.
struct ModelListing {
  std::string name;
  std::string purpose;  ///< Such as "detector".
  std::string licence;
  std::filesystem::path path;  ///< Empty when it is not on this machine.
};

/// True for a name with no path in it. A name from the network must be one.
bool is_plain_model_name(std::string_view name);

/// Finds models: in the user's folder, then in the cache, then by download. Safe on many threads and processes.
class ModelStore {
 public:
  /// `folder` may be empty. The cache defaults to watchword/models in the user's cache folder.
  explicit ModelStore(std::filesystem::path folder, std::filesystem::path cache = {});

  const std::filesystem::path& folder() const { return folder_; }
  const std::filesystem::path& cache() const { return cache_; }

  std::vector<ModelListing> list(std::string_view purpose = "detector") const;

  /// The file or folder for a known detector, the name of a file in the user's folder, or a path.
  Result<std::filesystem::path> fetch(const std::string& name, const ProgressCallback& progress = {},
                                      std::stop_token stop = {}) const;

  /// The same for any other model, such as a Hugging Face repository.
  Result<std::filesystem::path> fetch(const ModelSource& source, const ProgressCallback& progress = {},
                                      std::stop_token stop = {}) const;

 private:
  std::filesystem::path find(const ModelSource& source) const;

  std::filesystem::path folder_;
  std::filesystem::path cache_;
};

}  // namespace watchword::infer
