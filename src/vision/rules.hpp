#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "vision/boundaries.hpp"
#include "vision/event.hpp"
#include "vision/tracker.hpp"

namespace watchword::vision {

/// Turns tracks into object, zone and line events. One caller at a time. Holds one record for each live track.
class Rules {
 public:
  /// `tracks` is every live track; one that is missing has ended. Zones and lines may differ from call to call.
  std::vector<Event> update(const Settings& settings, std::span<const TrackReport> tracks, MediaTime time);

  /// Fills in the track's notes, and what it has raised.
  void annotate(TrackInsight& track, const Settings& settings, MediaTime now) const;

 private:
  struct Record {
    TrackView view;
    bool started = false;
    std::map<std::string, ZoneWatch> zones;
    std::map<std::string, std::pair<Line, LineWatch>> lines;
    std::vector<Event> held;  ///< What it did while unconfirmed.
    std::vector<RaisedEvent> raised;

    void watch(const Settings& settings, const Footing& footing);
    void forget_stale(MediaTime time);
    void release(std::vector<Event>& events, MediaTime time);
  };

  std::map<std::int64_t, Record> records_;
};

}  // namespace watchword::vision
