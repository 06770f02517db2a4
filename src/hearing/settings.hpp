#pragma once

#include <string>
#include <vector>

namespace watchword::hearing {

struct Settings {
  bool enabled = false;
  std::string language;  ///< Empty for the speech service's own.
  std::vector<std::string> watchwords;

  bool operator==(const Settings&) const = default;
};

}  // namespace watchword::hearing
