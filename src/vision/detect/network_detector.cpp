#include "vision/detect/network_detector.hpp"

#include <algorithm>
#include <cmath>

#include "media/convert.hpp"
#include "vision/detect/sheet.hpp"

namespace watchword::vision {
namespace {

constexpr float network_padding_grey = 114;
constexpr std::size_t network_max_boxes = 300;

media::Rect network_area(media::Rect area, media::Size frame) {
  const int left = std::clamp(area.left, 0, frame.width);
  const int top = std::clamp(area.top, 0, frame.height);
  return {left, top, std::clamp(area.left + area.width, left, frame.width) - left,
          std::clamp(area.top + area.height, top, frame.height) - top};
}

/// The size at which a network sees `area`, the part of `region` that lies in the frame.
media::Size network_view_size(const Region& region, media::Rect area, const DetectorTraits& traits) {
  if (!traits.any_size) return scale_to_fit({area.width, area.height}, traits.native_size);
  const auto part = [](std::int64_t length, int kept, int whole) {
    return static_cast<int>(std::max<std::int64_t>(1, length * kept / whole));
  };
  const media::Size size{part(region.size.width, area.width, region.area.width),
                         part(region.size.height, area.height, region.area.height)};
  constexpr int limit = NetworkDetector::max_side;
  return std::max(size.width, size.height) > limit ? scale_to_fit(size, {limit, limit}) : size;
}

media::Size network_canvas(media::Size size, int multiple) {
  const auto round_up = [multiple](int length) { return (length + multiple - 1) / multiple * multiple; };
  return {round_up(size.width), round_up(size.height)};
}

/// From the pixels of the network's view of `area` to fractions of the frame.
Box network_box_in_frame(const Box& box, media::Size view, media::Rect area, media::Size frame) {
  const float across = 1.0F * area.width / view.width;
  const float down = 1.0F * area.height / view.height;
  return {(area.left + box.left * across) / frame.width, (area.top + box.top * down) / frame.height,
          box.width * across / frame.width, box.height * down / frame.height};
}

std::vector<float> grey_input(media::Size canvas, const InputFormat& format) {
  std::vector<float> values;
  values.reserve(std::size_t{3} * canvas.width * canvas.height);
  for (int plane = 0; plane < 3; ++plane)
    values.insert(values.end(), canvas.width * canvas.height,
                  network_padding_grey * format.scale[plane] + format.offset[plane]);
  return values;
}

void paste_into_input(const media::Image& image, int left, media::Size canvas, const InputFormat& format,
                      std::span<float> values) {
  for (int plane = 0; plane < 3; ++plane) {
    const float scale = format.scale[plane];
    const float offset = format.offset[plane];
    for (int y = 0; y < image.size.height; ++y) {
      const std::uint8_t* from = &image.rgb[3 * y * image.size.width + (format.blue_first ? 2 - plane : plane)];
      float* to = &values[(plane * canvas.height + y) * canvas.width + left];
      for (int x = 0; x < image.size.width; ++x) to[x] = from[3 * x] * scale + offset;
    }
  }
}

Sheet::Place place_under(const Box& box, const Sheet& sheet) {
  const auto is_left = [&](Sheet::Place place) { return place.left <= box.centre().x; };
  return *std::prev(std::partition_point(sheet.places.begin() + 1, sheet.places.end(), is_left));
}

}  // namespace

infer::Tensor to_input_tensor(const media::Image& image, media::Size canvas, const InputFormat& format) {
  std::vector<float> values = grey_input(canvas, format);
  paste_into_input(image, 0, canvas, format, values);
  return {{1, 3, canvas.height, canvas.width}, std::move(values)};
}

std::vector<Proposal> suppress_overlaps(std::vector<Proposal> proposals, float max_iou) {
  std::ranges::stable_sort(proposals, std::greater<>(), &Proposal::score);
  std::vector<Proposal> kept;
  for (const Proposal& proposal : proposals) {
    if (kept.size() == network_max_boxes) break;
    const auto hides = [&](const Proposal& better) {
      return better.class_index == proposal.class_index && iou(better.box, proposal.box) > max_iou;
    };
    if (std::ranges::none_of(kept, hides)) kept.push_back(proposal);
  }
  return kept;
}

Result<std::vector<Detection>> NetworkDetector::detect(const media::Frame& frame, std::span<const Region> regions,
                                                       float min_score, std::stop_token stop) const {
  std::vector<Detection> detections;
  for (const Region& region : regions) {
    auto found = search_sheets(frame, {&region, 1}, min_score, stop);
    if (!found) return std::unexpected(found.error());
    std::ranges::move(found->front(), std::back_inserter(detections));
  }
  return detections;
}

Result<std::vector<std::vector<Detection>>> NetworkDetector::detect_each(const media::Frame& frame,
                                                                         std::span<const Region> regions,
                                                                         float min_score,
                                                                         const std::stop_token& stop) const {
  const bool shares_runs = traits_.any_size && !traits_.slow;
  return shares_runs ? search_sheets(frame, regions, min_score, stop)
                     : Detector::detect_each(frame, regions, min_score, stop);
}

Result<std::vector<std::vector<Detection>>> NetworkDetector::search_sheets(const media::Frame& frame,
                                                                           std::span<const Region> regions,
                                                                           float min_score,
                                                                           const std::stop_token& stop) const {
  std::vector<media::Rect> areas;
  std::vector<media::Size> views;
  for (const Region& region : regions) {
    const media::Rect area = areas.emplace_back(network_area(region.area, frame.size()));
    if (area.width == 0 || area.height == 0) {
      views.emplace_back();
    } else {
      views.push_back(format_.stretched ? traits_.native_size : network_view_size(region, area, traits_));
    }
  }

  std::vector<std::vector<Detection>> lists(regions.size());
  for (const Sheet& sheet : pack_sheets(views)) {
    const media::Size canvas = traits_.any_size ? network_canvas(sheet.size, format_.multiple) : traits_.native_size;
    std::vector<float> input = grey_input(canvas, format_);
    for (const auto& [view, left] : sheet.places)
      paste_into_input(media::to_image(frame, areas[view], views[view]), left, canvas, format_, input);
    const auto proposals = search({{1, 3, canvas.height, canvas.width}, std::move(input)}, canvas, min_score, stop);
    if (!proposals) return std::unexpected(proposals.error());

    for (auto [box, score, class_index] : *proposals) {
      const auto [view, left] = place_under(box, sheet);
      box.left -= left;
      const Box visible = intersection(box, {0, 0, 1.0F * views[view].width, 1.0F * views[view].height});
      if (!std::isfinite(box.right() + box.bottom()) || visible.area() <= 0) continue;
      lists[view].push_back({network_box_in_frame(visible, views[view], areas[view], frame.size()), score, class_index,
                             labels_[class_index]});
    }
  }
  return lists;
}

}  // namespace watchword::vision
