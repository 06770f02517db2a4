#pragma once

#include <filesystem>

#include "base/error.hpp"

/// Private to this module. A node is its data folder, since that has its footage, whatever its name or address.
namespace watchword::store {

/// Empty if the folder has none.
std::string read_node_id(const std::filesystem::path& folder);

/// Makes one if need be. The caller holds the folder.
Result<std::string> establish_node_id(const std::filesystem::path& folder);

/// 32 hexadecimal digits that nobody else has.
std::string random_id();

}  // namespace watchword::store
