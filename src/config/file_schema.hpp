#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace watchword::config {

/// A JSON Schema (2020-12) of the configuration file, for editors.
nlohmann::json file_schema();

/// Every key in tables, as the Markdown of docs/settings.md.
std::string settings_reference();

}  // namespace watchword::config
