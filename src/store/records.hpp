#pragma once

#include <map>
#include <set>
#include <tuple>

#include "config/settings/event_limits.hpp"
#include "events/event.hpp"

/// What the database holds beside events, and how it is asked for.
namespace watchword::store {

/// The years 0 to 9999, which is all that RFC 3339 can name. Sums of such times do not overflow.
inline constexpr TimeRange all_time{from_epoch_ms(-62'167'219'200'000), from_epoch_ms(253'402'300'800'000)};

/// Empty fields match everything. `from` is inclusive and `to` exclusive.
struct EventQuery {
  std::string camera;
  std::string type;  ///< One, or several with commas between.
  std::string label;
  std::string zone;
  std::string text;  ///< Words that must all have been said.
  std::optional<UtcTime> from;
  std::optional<UtcTime> to;
  int limit = 100;
  std::string cursor;
  std::optional<std::set<std::string>> among;  ///< If set, and `camera` is not, only these cameras' events are found.
};

struct EventPage {
  std::vector<events::Event> events;        ///< Newest first, without the thumbnails' bytes.
  std::string next;                         ///< Empty on the last page.
  std::map<std::int64_t, UtcTime> matches;  ///< In a search, by event: when the first word asked for was said.
};

struct Activity {
  UtcTime time;
  std::int64_t motion = 0;
  std::int64_t objects = 0;
  std::int64_t speech = 0;
  std::int64_t watchwords = 0;
};

/// Of the crossings of one line, or the entries into one zone.
struct Count {
  UtcTime time;
  std::string camera;
  std::string kind;  ///< "line" or "zone".
  std::string name;
  std::string direction;
  std::string label;
  std::int64_t count = 0;
  std::string heading;  ///< As in the events. A line that was turned has a row for each.
};

/// One file of footage. Its camera and start name it, and give the order: oldest first.
struct Recording {
  /// No file lasts this long, which lets a search by time start near its range.
  static constexpr std::chrono::hours longest{2};

  std::string camera;
  UtcTime start;
  UtcTime end;
  std::uint64_t bytes = 0;
  std::string node;  ///< The id of the other node that has the file. Empty if it is here.

  bool operator==(const Recording& other) const { return start == other.start && camera == other.camera; }
  auto operator<=>(const Recording& other) const {
    return std::tie(start, camera) <=> std::tie(other.start, other.camera);
  }
};

struct RecordingQuery {
  std::string camera;          ///< Empty for all.
  TimeRange range = all_time;  ///< They overlap it.
  std::optional<Recording> after;
  int limit = 1000;
  bool unstarred = false;
  /// If set, those are left out that have an event within this much of them. Motion alone does not count.
  std::optional<UtcTime::duration> uneventful_within;
  bool everywhere = false;  ///< Other nodes' are found too.
};

/// A range whose footage, events and words are never pruned.
struct Star {
  std::int64_t id = 0;
  std::string camera;
  TimeRange range;
  std::string note;
};

}  // namespace watchword::store
