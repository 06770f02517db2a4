#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "events/event.hpp"
#include "media/libraries.hpp"
#include "vision/detect/detector.hpp"
#include "vision/detect/planner.hpp"

/// Generated footage, for unit tests only.
namespace watchword::vision::staged {

inline MediaTime at_second(double seconds) { return MediaTime(from_seconds(seconds)); }

struct Thing {
  Box box;
  int shade = 30;
  std::string label = "person";
  float score = 0.8F;
};

inline Thing figure_at(double x, double y = 0.4, int shade = 30) {
  return {{static_cast<float>(x), static_cast<float>(y), 0.08F, 0.25F}, shade};
}

/// Chequered things on a gently textured ground. Later things hide earlier ones.
struct Scene {
  std::vector<Thing> things;
  float gain = 1;
  int noise = 0;
  media::Size size{192, 144};

  media::Frame film(double seconds) const {
    media::prepare_libraries();
    const int width = size.width;
    const int height = size.height;
    auto pixels = std::make_shared<std::vector<std::uint8_t>>(2 * width * height, 128);
    std::uint8_t* luma = pixels->data();
    for (int x = 0; x < width; ++x) luma[x] = 125 + 20 * std::sin(20.0 * x / width);
    for (int y = 1; y < height; ++y) std::copy_n(luma, width, luma + y * width);
    for (const Thing& thing : things) paint(thing, luma);
    if (gain != 1 || noise > 0) {
      std::minstd_rand random(1 + std::lround(seconds * 1000));
      for (int i = 0; i < width * height; ++i) {
        const int grain = static_cast<int>(random() % (2 * noise + 1)) - noise;
        luma[i] = std::clamp(static_cast<int>(luma[i] * gain) + grain, 0, 255);
      }
    }
    const media::Plane grey{luma + width * height, width, {(width + 1) / 2, (height + 1) / 2}};
    return {.luma = {luma, width, size}, .blue = grey, .red = grey, .time = at_second(seconds), .pixels = pixels};
  }

  void paint(const Thing& thing, std::uint8_t* luma) const {
    const int left = std::lround(thing.box.left * size.width);
    const int top = std::lround(thing.box.top * size.height);
    const int width = std::lround(thing.box.width * size.width);
    const int height = std::lround(thing.box.height * size.height);
    for (int y = std::max(0, -top); y < std::min(height, size.height - top); ++y) {
      for (int x = std::max(0, -left); x < std::min(width, size.width - left); ++x) {
        luma[(top + y) * size.width + left + x] = thing.shade + 40 * ((3 * x / width + 5 * y / height) % 2);
      }
    }
  }
};

/// Stands in for a model: it finds the part of each thing that lies in a region, unless a later thing hides it.
class SceneDetector : public Detector {
 public:
  explicit SceneDetector(std::vector<Thing> things) : things_(std::move(things)) {}

  DetectorTraits traits() const override { return {{416, 416}, true}; }
  const std::vector<std::string>& labels() const override { return labels_; }

  Result<std::vector<Detection>> detect(const media::Frame& frame, std::span<const Region> regions, float,
                                        std::stop_token stop) const override {
    if (stop.stop_requested()) return fail(Fault::cancelled, "cancelled");
    std::vector<Detection> found;
    for (const Region& region : regions) {
      for (auto thing = things_.begin(); thing != things_.end(); ++thing) {
        const Box seen = intersection(thing->box, to_box(region.area, frame.size()));
        const bool hidden = std::any_of(thing + 1, things_.end(),
                                        [&](const Thing& other) { return share_inside(thing->box, other.box) > 0.5F; });
        const auto label = std::ranges::find(labels_, thing->label);
        if (hidden || label == labels_.end() || seen.area() < 0.3F * thing->box.area()) continue;
        found.push_back({seen, thing->score, static_cast<int>(label - labels_.begin()), *label});
      }
    }
    return found;
  }

 private:
  std::vector<Thing> things_;
  std::vector<std::string> labels_{"person", "car", "truck", "horse"};
};

/// Such as "zone.enter porch" and "line.cross left_to_right". Motion events are left out.
inline std::vector<std::string> describe(const std::vector<events::Event>& events) {
  std::vector<std::string> lines;
  for (const events::Event& event : events) {
    const std::string detail = event.zone + event.direction;
    if (event.subject() == events::Subject::motion) continue;
    lines.push_back(std::string(name_of(event.type)) + (detail.empty() ? "" : " " + detail));
  }
  return lines;
}

}  // namespace watchword::vision::staged
