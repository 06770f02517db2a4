#pragma once

#include <memory>
#include <optional>

#include "events/track.hpp"
#include "events/type.hpp"

namespace watchword::events {

/// A track raises nothing until it is confirmed, so an event may come this long after its own time.
inline constexpr std::chrono::seconds max_delay{30};

inline constexpr std::array<std::string_view, 2> direction_names{"left_to_right", "right_to_left"};
inline constexpr std::array<std::string_view, 4> heading_names{"left", "right", "up", "down"};

struct Crops;

/// Its times count from its event's.
struct SpokenWord {
  std::string text;
  std::chrono::milliseconds start{};
  std::chrono::milliseconds end{};
};

/// One moment on one camera. Empty fields do not apply to its type's subject.
struct Event {
  std::int64_t id = 0;  ///< Zero until it is stored.
  std::string camera;
  Type type = Type::scene_change;
  UtcTime time;
  MediaTime media_time;  ///< On the camera's timeline. It means nothing after a restart, so a stored event has zero.
  std::optional<TrackView> track;
  std::string zone;
  std::string line;
  std::string direction;  ///< Of a crossing, by how its line is drawn.
  std::string heading;    ///< The way that a crossing went in the picture.
  std::string text;
  std::string thumbnail;  ///< A JPEG, on its way to the database. That of a track's end is its best picture.
  bool has_thumbnail = false;
  std::vector<SpokenWord> words;
  std::string speaker;
  std::shared_ptr<const TrackSummary> summary;  ///< With a track's end.
  std::shared_ptr<const Portrait> portrait;     ///< For its visit. It does not wait out an outage of the database.
  std::shared_ptr<const Crops> crops;           ///< With a track's end. Nor do these.
  bool cut_short = false;                       ///< A track ended because its stream or its server did.

  Subject subject() const { return info(type).subject; }
  UtcTime end() const { return words.empty() ? time : time + words.back().end; }

  /// Notes the zone or the line that this event names.
  void add_place_to(TrackSummary& track_summary) const {
    auto& places = zone.empty() ? track_summary.lines : track_summary.zones;
    const std::string& place = zone.empty() ? line : zone;
    if (!place.empty() && !std::ranges::contains(places, place)) places.push_back(place);
  }
};

}  // namespace watchword::events
