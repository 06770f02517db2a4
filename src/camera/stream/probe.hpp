#pragma once

#include <optional>
#include <vector>

#include "media/source.hpp"

namespace watchword::camera {

/// What a few seconds of a source showed.
struct Probe {
  bool sound_only = false;  ///< Then only `sound_codec` and `advice` say anything.
  std::string codec;
  media::Frame picture;  ///< The last one.
  Duration watched{};
  double fps = 0;
  double kbps = 0;
  std::optional<Duration> keyframe_interval;  ///< Empty when it is longer than what was watched.
  std::string sound_codec;                    ///< Empty when there is no sound.
  std::vector<std::string> advice;
};

/// Watches for two to six seconds. A source that has no picture is left once its first sound is decoded.
Result<Probe> probe_source(const media::SourceAddress& address, const std::stop_token& stop = {});

}  // namespace watchword::camera
