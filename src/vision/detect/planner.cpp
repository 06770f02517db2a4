#include "vision/detect/planner.hpp"

#include <algorithm>
#include <cmath>

namespace watchword::vision {
namespace {

constexpr int model_stride = 32;
constexpr float target_pixels = 50;    // The side of a square with the area at which the model sees a target.
constexpr float followed_pixels = 48;  // Finding a thing again takes less than naming it.
constexpr float target_margin = 0.45F;
constexpr float far_target_scale = 0.1F;
constexpr float max_enlargement = 1.25F;  // A blurred picture misleads the model more than a small one.
constexpr float call_overhead_pixels = 64 * 64;
constexpr float tile_overlap = 0.2F;
constexpr std::size_t max_fixed_inputs = 2;

int longest_input_side(const config::Loop& loop, const DetectorTraits& model) {
  const int native = std::max(model.native_size.width, model.native_size.height);
  return std::max(loop.size > 0 && model.any_size ? loop.size : native, model_stride);
}

/// A part of the frame, in its pixels, and how much it is enlarged for the model.
struct Crop {
  Box area;
  float zoom = 1;
};

class CropPlanner {
 public:
  CropPlanner(media::Size frame, const config::Loop& loop, const DetectorTraits& model)
      : frame_(frame), model_(model), side_(longest_input_side(loop, model)) {}

  Crop around(const Box& target, bool followed) const {
    const Box pixels{target.left * frame_.width, target.top * frame_.height, target.width * frame_.width,
                     target.height * frame_.height};
    // Near things are few and matter most, so they get more detail.
    const float wanted =
        (followed ? followed_pixels : target_pixels) * std::sqrt(std::max(1.0F, target.scale() / far_target_scale));
    const float zoom = std::min(wanted / pixels.scale(), max_enlargement);
    const Box whole{0, 0, static_cast<float>(frame_.width), static_cast<float>(frame_.height)};
    const Box area = intersection(pixels.grown(target_margin * wanted / zoom), whole);
    return {area, std::min(zoom, fitting_zoom(area))};
  }

  /// Adds a crop, and joins it with each neighbour for which that is cheaper.
  void add(std::vector<Crop>& crops, Crop crop) const {
    for (auto other = crops.begin(); other != crops.end();) {
      const Crop joined{hull(crop.area, other->area), std::max(crop.zoom, other->zoom)};
      if (joined.zoom <= fitting_zoom(joined.area) && cost(joined) <= cost(crop) + cost(*other)) {
        crop = joined;
        crops.erase(other);
        other = crops.begin();
      } else {
        ++other;
      }
    }
    crops.push_back(crop);
  }

  bool affordable(std::span<const Crop> crops) const {
    if (!model_.any_size) return crops.size() <= max_fixed_inputs;
    float total = 0;
    for (const Crop& crop : crops) total += cost(crop);
    return crops.size() == 1 || total <= side_ * side_;
  }

  /// The input is filled with more of the picture rather than with padding.
  Region region(const Crop& crop) const {
    const media::Size size = input_size(crop);
    const auto span = [&](float centre, int input, int limit) {
      const int extent = std::clamp(static_cast<int>(std::lround(input / crop.zoom)), 1, limit);
      const int start = std::clamp(static_cast<int>(centre - extent / 2.0F), 0, limit - extent);
      return std::tuple(start, extent, std::clamp(static_cast<int>(std::lround(extent * crop.zoom)), 1, input));
    };
    const auto [left, width, input_width] = span(crop.area.centre().x, size.width, frame_.width);
    const auto [top, height, input_height] = span(crop.area.centre().y, size.height, frame_.height);
    return {{left, top, width, height}, {input_width, input_height}};
  }

 private:
  float fitting_zoom(const Box& area) const {
    const media::Size limit = model_.any_size ? media::Size{side_, side_} : model_.native_size;
    return std::min(limit.width / area.width, limit.height / area.height);
  }

  media::Size input_size(const Crop& crop) const {
    if (!model_.any_size) return model_.native_size;
    const auto padded = [&](float extent) {
      return std::min(side_,
                      model_stride * std::max(1, static_cast<int>(std::ceil(extent * crop.zoom / model_stride))));
    };
    return {padded(crop.area.width), padded(crop.area.height)};
  }

  float cost(const Crop& crop) const {
    const media::Size size = input_size(crop);
    return size.width * size.height + call_overhead_pixels;
  }

  media::Size frame_;
  DetectorTraits model_;
  int side_;
};

}  // namespace

std::vector<Region> plan_regions(std::span<const Box> targets, media::Size frame, const config::Loop& loop,
                                 const DetectorTraits& model, const std::function<bool(const Box&)>& is_followed) {
  const CropPlanner planner(frame, loop, model);
  std::vector<Crop> crops;
  for (const Box& target : targets) {
    std::vector<Crop> more = crops;
    planner.add(more, planner.around(target, is_followed && is_followed(target)));
    if (planner.affordable(more)) crops = std::move(more);
  }
  std::vector<Region> regions(crops.size());
  std::ranges::transform(crops, regions.begin(), [&](const Crop& crop) { return planner.region(crop); });
  return regions;
}

std::vector<Region> plan_sweep(media::Size frame, const config::Loop& loop, const DetectorTraits& model) {
  const auto whole_input = [&](media::Rect area) {
    const double zoom = static_cast<double>(longest_input_side(loop, model)) / std::max(area.width, area.height);
    const auto scaled = [&](int extent) { return std::max(1, static_cast<int>(std::lround(extent * zoom))); };
    return Region{area, {scaled(area.width), scaled(area.height)}};
  };
  std::vector<Region> regions{whole_input({0, 0, frame.width, frame.height})};
  if (loop.tiles < 2) return regions;

  const float share = 1 / (loop.tiles - (loop.tiles - 1) * tile_overlap);
  const int width = static_cast<int>(std::ceil(frame.width * share));
  const int height = static_cast<int>(std::ceil(frame.height * share));
  for (int row = 0; row < loop.tiles; ++row) {
    for (int column = 0; column < loop.tiles; ++column) {
      regions.push_back(whole_input({(frame.width - width) * column / (loop.tiles - 1),
                                     (frame.height - height) * row / (loop.tiles - 1), width, height}));
    }
  }
  return regions;
}

Box to_box(media::Rect area, media::Size frame) {
  const float width = frame.width;
  const float height = frame.height;
  return {area.left / width, area.top / height, area.width / width, area.height / height};
}

}  // namespace watchword::vision
