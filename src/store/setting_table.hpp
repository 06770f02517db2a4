#pragma once

#include "store/sql.hpp"

namespace watchword::store {

/// Empty when there is none.
Result<std::string> read_setting(Engine& engine, const std::string& key);
Result<> write_setting(Engine& engine, const std::string& key, const std::string& value);

}  // namespace watchword::store
