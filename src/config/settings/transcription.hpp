#pragma once

#include <string>
#include <vector>

namespace watchword::config {

struct Transcription {
  bool enabled = false;
  std::string language;  ///< Empty for the speech service's own.
  std::vector<std::string> watchwords;
  bool speakers = false;

  bool operator==(const Transcription&) const = default;
};

}  // namespace watchword::config
