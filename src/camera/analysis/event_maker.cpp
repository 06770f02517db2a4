#include "camera/analysis/event_maker.hpp"

#include <algorithm>

#include "camera/analysis/thumbnail.hpp"

namespace watchword::camera {

namespace {

store::EventTrack stored_track(const vision::TrackView& track) {
  const Box& box = track.box;
  return {track.id, track.label, track.score, {box.left, box.top, box.width, box.height}};
}

}  // namespace

store::Event describe_event(const std::string& camera, const vision::Event& event) {
  store::Event described{.camera = camera,
                         .type = event.type,
                         .track = event.track.transform(stored_track),
                         .zone = event.zone,
                         .line = event.line,
                         .direction = event.direction};
  described.heading = event.heading;
  return described;
}

std::vector<store::EventTrack> describe_confirmed(std::span<const vision::TrackView> tracks) {
  std::vector<store::EventTrack> described;
  for (const vision::TrackView& track : tracks) {
    if (track.confirmed) described.push_back(stored_track(track));
  }
  return described;
}

store::Event EventMaker::make(const vision::Event& event, const media::Frame* frame,
                              std::span<const vision::TrackView> tracks) {
  store::Event made = describe_event(camera_, event);
  made.time = to_utc(event.time);
  made.media_time = to_seconds(event.time);
  if (event.track) {
    // An event may be raised after its moment, so the picture goes by where the track is now, or was last seen.
    std::string& picture = last_pictures_[event.track->id];
    const auto now = std::ranges::find(tracks, event.track->id, &vision::TrackView::id);
    if (frame != nullptr && now != tracks.end()) picture = make_thumbnail(*frame, now->box);
    made.thumbnail = picture;
    if (event.type == "object.end") last_pictures_.erase(event.track->id);
  } else if (frame != nullptr) {
    made.thumbnail = make_thumbnail(*frame);
  }
  return made;
}

}  // namespace watchword::camera
