#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace watchword::config::frigate {

struct Imported {
  std::string yaml;
  std::vector<std::string> notes;  ///< What was left out or needs doing, in the order of the file's lines.
};

/// Translates a configuration of Frigate 0.8 or later.
Result<Imported> import_file(const std::filesystem::path& file);

}  // namespace watchword::config::frigate
