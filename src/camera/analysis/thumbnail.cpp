#include "camera/analysis/thumbnail.hpp"

#include <ranges>
#include <sstream>

#include "base/format.hpp"
#include "media/convert.hpp"
#include "vision/privacy.hpp"

namespace watchword::camera {
namespace {

constexpr int thumbnail_quality = 75;

/// A JPEG's first marker and its JFIF segment come before the comment.
constexpr std::size_t comment_offset = 20;
constexpr std::string_view comment_marker = "\xFF\xFE";
constexpr std::string_view crop_mark = "Watchword crop ";

/// A square around the box, with enough of the scene to tell where it is.
media::Rect crop_around(const Box& box, media::Size picture) {
  const float longer_side = std::max(box.width * picture.width, box.height * picture.height);
  const int side = std::max(static_cast<int>(longer_side * 1.4F), 96);
  const int width = std::min(side, picture.width);
  const int height = std::min(side, picture.height);
  return {std::clamp(static_cast<int>(box.centre().x * picture.width) - width / 2, 0, picture.width - width),
          std::clamp(static_cast<int>(box.centre().y * picture.height) - height / 2, 0, picture.height - height), width,
          height};
}

std::string with_crop(std::string jpeg, const Box& crop) {
  const std::string text = formatted("{}{} {} {} {};", crop_mark, crop.left, crop.top, crop.width, crop.height);
  const std::string length{'\0', static_cast<char>(text.size() + 2)};
  jpeg.insert(comment_offset, std::string(comment_marker) + length + text);
  return jpeg;
}

std::optional<Box> crop_of(std::string_view jpeg) {
  const std::string_view comment = jpeg.substr(std::min(comment_offset, jpeg.size()), 128);
  if (comment.size() < 4 || !comment.starts_with(comment_marker) || !comment.substr(4).starts_with(crop_mark))
    return std::nullopt;
  std::istringstream numbers(std::string(comment.substr(4 + crop_mark.size())));
  Box crop;
  numbers >> crop.left >> crop.top >> crop.width >> crop.height;
  return numbers && crop.width > 0 && crop.height > 0 ? std::optional(crop) : std::nullopt;
}

}  // namespace

std::string make_thumbnail(const media::Frame& frame, const std::optional<Box>& box) {
  const media::Rect area = box ? crop_around(*box, frame.size()) : frame.bounds();
  const media::Size size = media::fit_within({area.width, area.height}, {320, 320});
  const auto width = static_cast<float>(frame.size().width);
  const auto height = static_cast<float>(frame.size().height);
  return with_crop(media::encode_jpeg(media::to_image(frame, area, size), thumbnail_quality),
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
  const auto crop = event.track ? crop_of(jpeg) : whole_picture;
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
