#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>

/// Helpers for unit tests only.
namespace watchword::testing {

/// A folder that is removed with this object.
class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "watchword-XXXXXX";
    path_ = mkdtemp(pattern.data());
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// The public models and footage, which lie beside the checkout.
inline std::filesystem::path shared_data() { return std::filesystem::path(WATCHWORD_SOURCE_DIR) / "../shared/data"; }

}  // namespace watchword::testing

#define REQUIRE_SHARED_DATA()                                                          \
  if (!std::filesystem::exists(::watchword::testing::shared_data())) {                 \
    if (std::getenv("CI") != nullptr) FAIL() << "CI needs the data in ../shared/data"; \
    GTEST_SKIP() << "needs the data in ../shared/data";                                \
  }
