#include "vision/describe/crop_gatherer.hpp"

#include <algorithm>

#include "media/convert.hpp"

namespace watchword::vision {
namespace {

/// Under infrared a picture has one tint all over, or is violet where the camera leaves its colours on.
bool shows_colour(const media::Frame& frame, const Box& box) {
  constexpr int grid = 16;
  std::vector<int> blues, reds;
  for (const Box& area : {whole_picture, box}) {
    for (int row = 0; row < grid; ++row) {
      for (int column = 0; column < grid; ++column) {
        const int x = (area.left + area.width * (column + 0.5F) / grid) * frame.blue.size.width;
        const int y = (area.top + area.height * (row + 0.5F) / grid) * frame.blue.size.height;
        blues.push_back(frame.blue.data[y * frame.blue.stride + x] - 128);
        reds.push_back(frame.red.data[y * frame.red.stride + x] - 128);
      }
    }
  }
  std::ranges::sort(blues);
  std::ranges::sort(reds);
  const std::size_t few = blues.size() / 50;
  const auto spread = [&](const std::vector<int>& values) { return values[values.size() - 1 - few] - values[few]; };
  const std::size_t half = blues.size() / 2;
  const bool violet = blues[few] >= 0 && reds[few] >= 0 && blues[half] > 5 && reds[half] > 5;
  return !violet && std::max(spread(blues), spread(reds)) > 6;
}

/// Large, whole and not hidden by another.
float crop_quality(const events::TrackView& track, std::span<const events::TrackView> all) {
  float hidden = 0;
  for (const events::TrackView& other : all) {
    // What lies mostly within it, such as a bag or a car's driver, is part of its look.
    const bool is_part = other.box.area() < track.box.area() / 3;
    if (other.id != track.id && other.confirmed && !is_part)
      hidden = std::max(hidden, share_inside(track.box, other.box));
  }
  return std::sqrt(track.box.scale()) * std::max(0.01F, std::pow(1 - hidden, 3.0F)) *
         (touches_border(track.box) ? 0.4F : 1);
}

}  // namespace

std::optional<events::Crop> take_crop(const media::Frame& frame, const Box& box) {
  using events::Crop;
  const Box seen = intersection(box, whole_picture);
  const media::Size picture = frame.size();
  if (!(seen.width * picture.width >= 4 && seen.height * picture.height >= 4)) return std::nullopt;

  // These are in the frame's pixels.
  const Point step{seen.width * picture.width / Crop::box_width, seen.height * picture.height / Crop::box_height};
  const Point origin{seen.left * picture.width - step.x * Crop::side_margin,
                     seen.top * picture.height - step.y * Crop::end_margin};
  // Chroma has half the resolution, so an odd corner would shift it.
  const int left = std::max(0, static_cast<int>(origin.x)) & ~1;
  const int top = std::max(0, static_cast<int>(origin.y)) & ~1;
  const media::Rect area{left, top, std::min<int>(picture.width, std::ceil(origin.x + step.x * Crop::width)) - left,
                         std::min<int>(picture.height, std::ceil(origin.y + step.y * Crop::height)) - top};
  const media::Size size{static_cast<int>(std::lround(area.width / step.x)),
                         static_cast<int>(std::lround(area.height / step.y))};
  const media::Image image = media::to_image(frame, area, size);

  // Where the margin leaves the picture, the picture's edge is repeated.
  Crop crop{.in_colour = shows_colour(frame, seen)};
  const int first_column = std::lround((origin.x - left) / step.x);
  const int first_row = std::lround((origin.y - top) / step.y);
  auto out = crop.rgb.begin();
  for (int y = 0; y < Crop::height; ++y) {
    const int row = std::clamp(first_row + y, 0, size.height - 1);
    for (int x = 0; x < Crop::width; ++x)
      out = std::copy_n(&image.rgb[3 * (row * size.width + std::clamp(first_column + x, 0, size.width - 1))], 3, out);
  }
  return crop;
}

void CropGatherer::see(const media::Frame& frame, const events::TrackView& track,
                       std::span<const events::TrackView> all) {
  constexpr float worthwhile_gain = 1.15F;
  if (track.still && !best_.empty()) return;
  if (seen_) watched_ += std::clamp<Duration>(frame.time - *seen_, {}, std::chrono::milliseconds(500));
  seen_ = frame.time;
  while (watched_ / spell_ >= most_crops) double_spells();

  const float quality = crop_quality(track, all);
  const auto held = best_.find(watched_ / spell_);
  if (held != best_.end() && quality <= worthwhile_gain * held->second.quality) return;
  if (auto crop = take_crop(frame, track.box)) {
    crop->quality = quality;
    best_[watched_ / spell_] = *crop;
  }
}

void CropGatherer::double_spells() {
  std::map<std::int64_t, events::Crop> merged;
  for (const auto& [spell, crop] : best_) {
    events::Crop& kept = merged.try_emplace(spell / 2, crop).first->second;
    if (crop.quality > kept.quality) kept = crop;
  }
  best_ = std::move(merged);
  spell_ *= 2;
}

events::Crops CropGatherer::crops() const {
  events::Crops crops;
  crops.items.reserve(best_.size());
  for (const auto& [spell, crop] : best_) crops.items.push_back(crop);
  return crops;
}

}  // namespace watchword::vision
