#include "camera/analysis/thumbnail.hpp"

#include <ranges>

#include "media/convert.hpp"
#include "vision/describe/crop_mark.hpp"
#include "vision/privacy.hpp"

namespace watchword::camera {
namespace {

constexpr int thumbnail_quality = 75;

/// A square around the box, with enough of the scene to tell where it is.
media::Rect crop_around(const Box& box, media::Size picture) {
  const float longer_side = std::max(box.width * picture.width, box.height * picture.height);
  const int side = std::max(static_cast<int>(longer_side * vision::thumbnail_reach), vision::least_thumbnail_side);
  const int width = std::min(side, picture.width);
  const int height = std::min(side, picture.height);
  return {std::clamp(static_cast<int>(box.centre().x * picture.width) - width / 2, 0, picture.width - width),
          std::clamp(static_cast<int>(box.centre().y * picture.height) - height / 2, 0, picture.height - height), width,
          height};
}

}  // namespace

std::string make_thumbnail(const media::Frame& frame, const std::optional<Box>& box) {
  const media::Rect area = box ? crop_around(*box, frame.size()) : frame.bounds();
  const media::Size size = media::fit_within({area.width, area.height}, {320, 320});
  const auto width = static_cast<float>(frame.size().width);
  const auto height = static_cast<float>(frame.size().height);
  return vision::with_crop(media::encode_jpeg(media::to_image(frame, area, size), thumbnail_quality),
                           {area.left / width, area.top / height, area.width / width, area.height / height});
}

std::shared_ptr<const events::Portrait> make_portrait(const media::Frame& frame, UtcTime time,
                                                      const std::optional<events::TrackView>& track) {
  const media::Size size = media::fit_within(frame.size(), {960, 960});
  return std::make_shared<events::Portrait>(
      track ? track->id : 0, time, events::picture_quality(track),
      media::encode_jpeg(media::to_image(frame, frame.bounds(), size), thumbnail_quality));
}

std::optional<std::string> mask_thumbnail(std::string jpeg, const events::Event& event,
                                          std::span<const Polygon> masks) {
  if (masks.empty()) return jpeg;
  const auto crop = event.track ? vision::crop_of(jpeg) : whole_picture;
  const auto image = crop ? media::decode_jpeg(jpeg) : std::nullopt;
  if (!image) return std::nullopt;
  std::vector<Polygon> moved(masks.begin(), masks.end());
  for (Point& point : moved | std::views::join)
    point = {(point.x - crop->left) / crop->width, (point.y - crop->top) / crop->height};
  const media::Frame painted = vision::paint_out(media::to_frame(*image, {}), moved);
  constexpr int second_pass_quality = 90;
  return media::encode_jpeg(media::to_image(painted, painted.bounds(), painted.size()), second_pass_quality);
}

}  // namespace watchword::camera
