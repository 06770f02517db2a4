#pragma once

#include <gmock/gmock.h>

#include <fstream>

#include "base/testing.hpp"
#include "config/configuration.hpp"

namespace watchword::config {

/// For tests that read a configuration file from a folder of their own.
class ConfigFile : public ::testing::Test {
 protected:
  std::filesystem::path write(const std::string& name, const std::string& bytes) const {
    std::ofstream(folder_.path() / name, std::ios::binary) << bytes;
    return folder_.path() / name;
  }

  Result<Configuration> read(const std::string& yaml) const {
    return Configuration::read(write("watchword.yml", yaml));
  }

  static Configuration good(const Result<Configuration>& result) {
    if (!result) throw std::runtime_error(result.error().message);
    return *result;
  }

  static Error bad(const Result<Configuration>& result) {
    if (result) throw std::runtime_error("it was accepted");
    return result.error();
  }

  /// A file whose camera "gate" has a url and, on line 4, `setting`.
  static std::string gate_with(const std::string& setting) {
    return "cameras:\n  gate:\n    url: rtsp://camera/main\n    " + setting + "\n";
  }

  static Camera gate(const Result<Configuration>& result) {
    const Configuration configuration = good(result);
    if (configuration.find_camera("gate") == nullptr) throw std::runtime_error("there is no gate");
    return *configuration.find_camera("gate");
  }

  const std::filesystem::path& folder() const { return folder_.path(); }

 private:
  testing::TemporaryFolder folder_;
};

}  // namespace watchword::config
