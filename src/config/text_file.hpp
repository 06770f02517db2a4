#pragma once

#include <filesystem>
#include <vector>

#include "base/error.hpp"

namespace watchword::config {

/// A file as people save it, in UTF-8 or UTF-16, as UTF-8. Throws a Refusal.
std::string read_text_file(const std::filesystem::path& file);

/// Its items, as split_list() finds them.
Result<std::vector<std::string>> read_list_file(const std::filesystem::path& file);

}  // namespace watchword::config
