#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "events/event.hpp"
#include "vision/rules/boundaries.hpp"
#include "vision/track/tracker.hpp"

namespace watchword::vision {

/// Turns tracks into object, zone and line events. One caller at a time. Holds one record for each live track.
class Rules {
 public:
  /// `tracks` is every live track; one that is missing has ended. Zones and lines may differ from call to call.
  std::vector<events::Event> update(const config::Vision& settings, std::span<const TrackReport> tracks, MediaTime time,
                                    media::Size picture);

  /// Whether a zone will raise its dwell event if a track stays where it is.
  bool awaits_dwell(MediaTime now) const;

  /// Fills in the track's notes, and what it has raised.
  void annotate(TrackInsight& track, MediaTime now) const;

 private:
  struct WatchedZone {
    config::Zone zone;
    ZoneWatch watch;
    std::string visit;      ///< The zone's name when the track entered, which the whole visit keeps.
    bool reported = false;  ///< The visit's entry has been raised, so its exit is owed whatever the label becomes.
  };

  struct WatchedLine {
    config::Line line;
    LineWatch watch;
  };

  struct Record {
    events::TrackView view;
    bool started = false;
    std::vector<WatchedZone> zones;
    std::vector<WatchedLine> lines;
    std::vector<events::Event> held;  ///< What it did while unconfirmed, oldest first.
    std::vector<RaisedEvent> raised;

    void hold(events::Event event, const Box& box);
    void follow_zones(const std::vector<config::Zone>& now, MediaTime time);
    void follow_lines(const std::vector<config::Line>& now);
    void watch(const Box& box, MediaTime time, media::Size picture);
    void forget_stale(MediaTime time);
    void drop_other_labels();
    void release(std::vector<events::Event>& events, MediaTime time);
  };

  std::map<std::int64_t, Record> records_;
};

}  // namespace watchword::vision
