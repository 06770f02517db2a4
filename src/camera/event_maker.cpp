#include "camera/event_maker.hpp"

#include <algorithm>

#include "media/convert.hpp"

namespace watchword::camera {
namespace {

std::string thumbnail_of(const media::Frame& frame, media::Rect area) {
  constexpr media::Size limit{320, 320};
  constexpr int quality = 75;
  return media::encode_jpeg(media::to_image(frame, area, media::fit_within({area.width, area.height}, limit)), quality);
}

/// A square around the box, with enough of the scene to tell where it is.
media::Rect surroundings(const vision::Box& box, media::Size picture) {
  const float longer_side = std::max(box.width * picture.width, box.height * picture.height);
  const int side = std::max(static_cast<int>(longer_side * 1.4F), 96);
  const int width = std::min(side, picture.width);
  const int height = std::min(side, picture.height);
  return {std::clamp(static_cast<int>(box.centre().x * picture.width) - width / 2, 0, picture.width - width),
          std::clamp(static_cast<int>(box.centre().y * picture.height) - height / 2, 0, picture.height - height), width,
          height};
}

}  // namespace

store::Event describe_event(const std::string& camera, const vision::Event& event) {
  store::Event described{
      .camera = camera, .type = event.type, .zone = event.zone, .line = event.line, .direction = event.direction};
  if (const auto& track = event.track) {
    const vision::Box& box = track->box;
    described.track = {track->id, track->label, track->score, {box.left, box.top, box.width, box.height}};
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
    if (frame != nullptr && now != tracks.end()) picture = thumbnail_of(*frame, surroundings(now->box, frame->size()));
    made.thumbnail = picture;
    if (event.type == "object.end") last_pictures_.erase(event.track->id);
  } else if (frame != nullptr) {
    made.thumbnail = thumbnail_of(*frame, frame->bounds());
  }
  return made;
}

}  // namespace watchword::camera
