#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "config/settings/vision.hpp"
#include "events/event.hpp"
#include "vision/describe/insight.hpp"
#include "vision/detect/detection_task.hpp"
#include "vision/motion/motion.hpp"
#include "vision/track/match_detections.hpp"
#include "vision/track/track.hpp"

namespace watchword::vision {

/// Gives a new track its number.
using NextTrackNumber = std::function<std::int64_t()>;

/// A live track, as the tracker reports it.
struct TrackReport {
  events::TrackView view;
  Box origin;  ///< Where it was when first seen.
  MediaTime born;
  bool visible = true;  ///< False while it is lost and may yet be found again.
  bool seen = true;     ///< It was sighted just now, so its box is no guess.
  Standing standing = Standing::not_moved;
};

/// Follows things from frame to frame, by their pixels, their blobs and the model's detections.
/// One caller at a time. Holds at most `max_tracks` tracks, and the last frame.
class Tracker {
 public:
  static constexpr std::size_t max_tracks = 128;

  /// With no model, a thing can only be "unknown". Without `next_number`, tracks are numbered from 1.
  Tracker(const config::Vision& settings, bool has_model, NextTrackNumber next_number = {});

  /// Ends the confirmed tracks whose label is no longer wanted.
  void configure(const config::Vision& settings, bool has_model);

  void advance(const media::Frame& frame, const Motion& motion);

  /// For a source of detections that has no pixels.
  void advance(MediaTime time);

  void accept(const DetectionResult& result);

  std::vector<TrackReport> report() const;

  /// What the region loop should search, most urgent first.
  std::vector<Box> targets() const;

  /// Whether a target is a confirmed track that the model found when it last looked.
  bool follows(const Box& target) const;

  /// Whether a thing that does not count as moving yet is slowly leaving its place.
  bool sees_creeping() const;

  /// How many tracks there have been.
  std::int64_t started() const { return started_; }

  /// Drops every track. Their numbers are not used again.
  void clear();

 private:
  std::optional<Point> measure_shift(Track& track, const media::Frame& next);
  void watch_moving(Track& track);
  void watch_resting(Track& track);
  void apply(Track& track, const Candidate& candidate, MediaTime time);
  void start_detected(const Candidate& candidate, MediaTime time);
  Track* start(Trajectory path, const Box& origin, MediaTime time);
  void review();
  bool has_travelled(const Track& track) const;
  bool is_wanted(const Track& track) const;
  bool detected_elsewhere(const Track& track, const Box& box) const;
  std::vector<Box> passers(const Track& track) const;

  config::Vision settings_;
  bool has_model_ = false;
  std::vector<Track> tracks_;  ///< Oldest first.
  std::vector<Box> crowded_;
  NextTrackNumber next_number_;
  std::int64_t started_ = 0;
  MediaTime now_;
  media::Frame frame_;
  std::shared_ptr<const Foreground> foreground_;  ///< Of `frame_`; null when there are no pixels.
};

}  // namespace watchword::vision
