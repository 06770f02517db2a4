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
#include "vision/track/neighbours.hpp"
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

  /// Whether all that is known stands where it stood, so that frames could be far apart.
  bool is_settled() const;

  /// Whether a thing that does not count as moving yet is slowly leaving its place.
  bool sees_creeping() const;

  /// Whether a moving thing with no label has come into clear view since the frame of this time.
  bool has_newcomer_since(MediaTime time) const;

  /// Whether a thing that left with no label was in the frame of this time.
  bool awaits_label_from(MediaTime time) const;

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
  void label_departed(std::vector<Candidate>& candidates, MediaTime time);
  void end_if_doubled(Track& track);
  void review();
  bool is_wanted(const Track& track) const;
  bool was_just_detected(const Track& track) const;
  bool is_masked(const Box& box) const;
  bool is_dismissed(const Track& track) const;
  Neighbours around(const Track& track) const { return {track, tracks_, now_}; }

  config::Vision settings_;
  bool has_model_ = false;
  std::vector<Track> tracks_;    ///< Oldest first.
  std::vector<Track> departed_;  ///< Those that left before a slow model could name them.
  std::vector<Box> crowded_;
  NextTrackNumber next_number_;
  std::int64_t started_ = 0;
  MediaTime now_;
  Duration frame_gap_{};  ///< Between the last two frames, and at most a second.
  media::Frame frame_;
  std::shared_ptr<const Foreground> foreground_;  ///< Of `frame_`; null when there are no pixels.
};

}  // namespace watchword::vision
