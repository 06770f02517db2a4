#pragma once

#include <map>
#include <span>

#include "media/frame.hpp"
#include "store/event.hpp"
#include "vision/event.hpp"

namespace watchword::camera {

/// The stored shape of what the analyzer raised, with no time of day and no thumbnail.
store::Event describe_event(const std::string& camera, const vision::Event& event);

std::vector<store::EventTrack> describe_confirmed(std::span<const vision::TrackView> tracks);

/// Makes one live camera's events ready to store. It keeps a picture for each open track. One caller at a time.
class EventMaker {
 public:
  explicit EventMaker(std::string camera) : camera_(std::move(camera)) {}

  /// `frame` is the newest one, if the stream still runs, and `tracks` are those that it shows.
  store::Event make(const vision::Event& event, const media::Frame* frame, std::span<const vision::TrackView> tracks);

 private:
  std::string camera_;
  std::map<std::int64_t, std::string> last_pictures_;
};

}  // namespace watchword::camera
