#pragma once

#include <optional>

#include "events/event.hpp"

namespace watchword::events {

enum class Severity { activity, alert };
inline constexpr std::array<std::string_view, 2> severity_names{"activity", "alert"};

/// A track, as far as it took part in one visit.
struct Visitor {
  std::int64_t track = 0;
  std::string label;
  std::vector<std::string> zones;
  std::vector<std::string> lines;
  TimeRange seen;  ///< From its first sign in the visit to its last.
  bool alerting = false;
  /// Set if it made the camera's previous visit an alert too: for how long it was not seen in between.
  std::optional<UtcTime::duration> absence;

  bool operator==(const Visitor&) const = default;
};

/// The moment that shows a visit best.
struct VisitPicture {
  UtcTime time;
  float rank = -1;
  std::int64_t event = 0;  ///< One whose thumbnail stands in if neither the frame nor the footage is there.
  bool stored = false;     ///< The frame came with it.

  bool operator==(const VisitPicture&) const = default;
};

/// What happened on one camera between two quiet spells: its tracks, words and triggers.
struct Visit {
  /// Further tracks start a new visit.
  static constexpr std::size_t most_visitors = 200;
  static constexpr std::size_t most_triggers = 20;
  /// No setting lets a visit last longer, so a search by time can start near its range.
  static constexpr std::chrono::hours longest{1};

  std::int64_t id = 0;  ///< Zero until it is stored.
  std::string camera;
  UtcTime start;
  UtcTime end;  ///< Of what has happened so far.
  bool lasts = true;
  Severity severity = Severity::activity;
  std::vector<Visitor> visitors;
  std::vector<std::string> triggers;  ///< The names of the doorbells and sensors, each once.
  std::vector<std::string> watchwords;
  VisitPicture picture;
  std::int64_t revision = 0;  ///< Rises with each change that its card shows, and not as it merely goes on.
  UtcTime raised;             ///< When it was stored, or became an alert. It is unseen again from then.

  UtcTime quiet_until;       ///< What happens by then is part of it.
  UtcTime admits_until;      ///< Later, a further visitor who is an alert gets a visit of their own.
  bool interrupted = false;  ///< The stream stopped while someone was there.

  std::string text;  ///< What was said. It is read from the speech events, and so goes when they go.

  // Each name once, in the order in which they came.
  std::vector<std::string> labels() const;
  std::vector<std::string> zones() const;
  std::vector<std::string> lines() const;

  /// Whether two with this label were there at once. One after the other may be one whom the tracker had lost.
  bool is_group(const std::string& label) const;

  bool operator==(const Visit&) const = default;
};

}  // namespace watchword::events
