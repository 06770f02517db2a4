#pragma once

#include <map>
#include <span>

#include "events/event.hpp"
#include "media/frame.hpp"
#include "vision/describe/crop_gatherer.hpp"

namespace watchword::camera {

/// Completes what one live camera's analyzer raises: the camera, the time of day, a picture and, at a track's end, its
/// summary. It holds two pictures, some crops and a path for each open track. One caller at a time.
class EventMaker {
 public:
  explicit EventMaker(std::string camera) : camera_(std::move(camera)) {}

  /// `frame` is the newest one, if the stream still runs, and `tracks` are those that it shows.
  events::Event complete(events::Event event, const media::Frame* frame, std::span<const events::TrackView> tracks);

  /// Call it for each frame, after its events. It marks the tracks that are still, and now and then gives a portrait.
  std::shared_ptr<const events::Portrait> follow(const media::Frame& frame, std::span<events::TrackView> tracks);

 private:
  struct OpenTrack {
    events::TrackSummary summary;
    std::string last_picture;
    std::string best_picture;
    float best_quality = 0;
    MediaTime next_picture;
    float portrait_quality = 0;
    MediaTime portrayed;
    Point anchor;  ///< Where it was when it last moved.
    MediaTime moved;
    bool still = false;
    vision::CropGatherer gatherer;
  };

  std::shared_ptr<const events::Portrait> portray(const media::Frame& frame, const events::TrackView& track);

  std::string camera_;
  MediaTime portrayed_;
  std::map<std::int64_t, OpenTrack> tracks_;
};

}  // namespace watchword::camera
