#pragma once

#include <array>
#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"

namespace watchword::store {

struct EventTrack {
  std::int64_t id = 0;
  std::string label;
  float score = 0;
  std::array<float, 4> box{};  ///< Left, top, width and height, in fractions of the picture.
};

/// Its times count from its event's.
struct SpokenWord {
  std::string text;
  std::chrono::milliseconds start{};
  std::chrono::milliseconds end{};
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
  std::vector<SpokenWord> words;
  std::optional<UtcTime> match;         ///< In a search's result: when the first word asked for was said.
  std::int64_t uid = 0;                 ///< An event whose uid is stored already is not stored again. Zero for none.
  std::int64_t epoch = 0;               ///< Of the lease under which it was raised. Zero where cameras are not shared.
  bool superseded = false;              ///< It was not stored, since another node had the camera at its time.
  std::string heading;                  ///< The way that a crossing went on screen: left, right, up or down.
  std::vector<std::string> fired;       ///< The rules whose alerts were stored with it.
  std::vector<std::string> suppressed;  ///< Those that it matched during their cool-down.

  UtcTime end() const { return words.empty() ? time : time + words.back().end; }
};

/// The API's shape. The thumbnail and the clip appear as their routes.
nlohmann::json to_json(const Event& event);

}  // namespace watchword::store
