#include "camera/analysis/event_maker.hpp"

#include <algorithm>

#include "camera/analysis/thumbnail.hpp"

namespace watchword::camera {
namespace {

constexpr std::chrono::seconds stillness(10);
/// As a share of its size. A parked car's box jumps by less when someone walks past.
constexpr float least_move = 0.5F;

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
  if (event.type != events::Type::object_end && event.type != events::Type::zone_dwell && frame != nullptr) {
    open.anchor = event.track->box.centre();
    open.moved = frame->time;
    open.still = false;
  }
  event.track->still = open.still;
  event.cut_short = frame == nullptr;
  if (event.type == events::Type::object_end) {
    event.thumbnail = std::move(open.best_picture);
    event.summary = std::make_shared<events::TrackSummary>(std::move(open.summary));
    if (auto crops = open.gatherer.crops(); !crops.items.empty())
      event.crops = std::make_shared<events::Crops>(std::move(crops));
    tracks_.erase(event.track->id);
    return event;
  }
  open.summary.add_point({event.time, event.track->box});
  // An event may be raised after its moment, so the picture goes by where the track is now, or was last seen.
  const auto now = std::ranges::find(tracks, event.track->id, &events::TrackView::id);
  if (frame != nullptr && now != tracks.end()) open.last_picture = make_thumbnail(*frame, now->box);
  event.thumbnail = open.last_picture;
  // Its alert goes out at once, so this cannot wait for the next sighting.
  if (frame != nullptr && now != tracks.end() && event.type == events::Type::object_start)
    event.portrait = portray(*frame, *now);
  return event;
}

std::shared_ptr<const events::Portrait> EventMaker::follow(const media::Frame& frame,
                                                           std::span<events::TrackView> tracks) {
  // These bound the encoding to a few pictures a track.
  constexpr float worthwhile_gain = 1.2F;
  constexpr std::chrono::milliseconds least_pause(500);
  // A track is portrayed again now and then, since a new visit may have begun.
  constexpr std::chrono::seconds portrait_pause(1);
  constexpr std::chrono::seconds portrait_life(20);
  const events::TrackView* worthiest = nullptr;
  for (events::TrackView& track : tracks) {
    const auto found = tracks_.find(track.id);
    if (found == tracks_.end()) continue;
    OpenTrack& open = found->second;
    open.summary.add_point({to_utc(frame.time), track.box});
    if (length(track.box.centre() - open.anchor) > least_move * track.box.scale()) {
      open.anchor = track.box.centre();
      open.moved = frame.time;
    }
    track.still = open.still = frame.time - open.moved > stillness;
    open.gatherer.see(frame, track, tracks);

    const float quality = events::picture_quality(track);
    const bool is_due =
        quality > worthwhile_gain * open.portrait_quality || frame.time - open.portrayed > portrait_life;
    if (is_due && !track.still && (worthiest == nullptr || quality > events::picture_quality(*worthiest)))
      worthiest = &track;

    if (frame.time < open.next_picture || quality <= worthwhile_gain * open.best_quality) continue;
    open.best_picture = open.best_picture.empty() ? open.last_picture : make_thumbnail(frame, track.box);
    open.best_quality = quality;
    open.next_picture = frame.time + least_pause;
  }
  return worthiest != nullptr && frame.time - portrayed_ >= portrait_pause ? portray(frame, *worthiest) : nullptr;
}

std::shared_ptr<const events::Portrait> EventMaker::portray(const media::Frame& frame, const events::TrackView& track) {
  OpenTrack& open = tracks_.at(track.id);
  open.portrait_quality = events::picture_quality(track);
  portrayed_ = open.portrayed = frame.time;
  return make_portrait(frame, to_utc(frame.time), track);
}

}  // namespace watchword::camera
