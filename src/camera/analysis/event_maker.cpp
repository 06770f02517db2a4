#include "camera/analysis/event_maker.hpp"

#include <algorithm>

#include "camera/analysis/thumbnail.hpp"

namespace watchword::camera {
namespace {

/// Large, clearly recognised, and not cut off by the border.
float picture_quality(const events::TrackView& track) {
  return (0.2F + track.score) * track.box.scale() * (touches_border(track.box) ? 0.5F : 1);
}

}  // namespace

events::Event EventMaker::complete(events::Event event, const media::Frame* frame,
                                   std::span<const events::TrackView> tracks) {
  event.camera = camera_;
  event.time = to_utc(event.media_time);
  if (!event.track) {
    if (frame != nullptr) event.thumbnail = make_thumbnail(*frame);
    return event;
  }

  OpenTrack& open = tracks_.try_emplace(event.track->id, OpenTrack{{event.time}}).first->second;
  event.add_place_to(open.summary);
  if (event.type == events::Type::object_end) {
    event.thumbnail = std::move(open.best_picture);
    event.summary = std::make_shared<events::TrackSummary>(std::move(open.summary));
    tracks_.erase(event.track->id);
    return event;
  }
  open.summary.add_point({event.time, event.track->box});
  // An event may be raised after its moment, so the picture goes by where the track is now, or was last seen.
  const auto now = std::ranges::find(tracks, event.track->id, &events::TrackView::id);
  if (frame != nullptr && now != tracks.end()) open.last_picture = make_thumbnail(*frame, now->box);
  event.thumbnail = open.last_picture;
  return event;
}

void EventMaker::follow(const media::Frame& frame, std::span<const events::TrackView> tracks) {
  // These bound the encoding to a few pictures a track.
  constexpr float worthwhile_gain = 1.2F;
  constexpr std::chrono::milliseconds least_pause(500);
  for (const events::TrackView& track : tracks) {
    const auto found = tracks_.find(track.id);
    if (found == tracks_.end()) continue;
    OpenTrack& open = found->second;
    open.summary.add_point({to_utc(frame.time), track.box});
    if (frame.time < open.next_picture || picture_quality(track) <= worthwhile_gain * open.best_quality) continue;
    open.best_picture = open.best_picture.empty() ? open.last_picture : make_thumbnail(frame, track.box);
    open.best_quality = picture_quality(track);
    open.next_picture = frame.time + least_pause;
  }
}

}  // namespace watchword::camera
