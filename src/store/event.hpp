#pragma once

#include <array>
#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "base/time.hpp"

namespace watchword::store {

struct EventTrack {
  std::int64_t id = 0;
  std::string label;
  float score = 0;
  std::array<float, 4> box{};  ///< Left, top, width and height, in fractions of the picture.
};

/// An event as it is stored and served. Empty fields do not apply to its type.
struct Event {
  std::int64_t id = 0;  ///< Zero until it is stored.
  std::string camera;
  std::string type;
  UtcTime time;
  std::optional<double>
      media_time;  ///< Seconds on the camera's timeline. Not stored: it means nothing after a restart.
  std::optional<EventTrack> track;
  std::string zone;
  std::string line;
  std::string direction;
  std::string text;
  std::string thumbnail;  ///< A JPEG, on its way to the database.
  bool has_thumbnail = false;
};

/// The API's shape. A stored thumbnail appears as its route.
nlohmann::json to_json(const Event& event);

}  // namespace watchword::store
