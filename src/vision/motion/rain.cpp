#include "vision/motion/rain.hpp"

#include <algorithm>

#include "vision/motion/miniature.hpp"

namespace watchword::vision {
namespace {

constexpr Duration look_interval = std::chrono::milliseconds(90);  // Time for a snowflake to leave its place.
constexpr std::size_t remembered_looks = 30;
constexpr std::size_t max_remembered_patches = 256;
constexpr int sightings_of_a_thing = 5;
constexpr float drop_margin = 1.8F;  // Drops that touch make one thicker patch.

/// At a low frame rate a far walker is bright and new in every frame too, and must not teach what a drop is.
bool is_surely_drop(const Rain::Patch& patch, std::size_t patches) {
  const bool speck = patch.thickness < Rain::max_thickness / 4;
  const bool streak = patch.length > 8 * patch.thickness;
  const bool flake = !patch.upright && patches >= 4;
  return patch.sightings == 0 && (speck || streak || flake);
}

}  // namespace

void Rain::classify(std::vector<Patch>& patches, MediaTime time) {
  float limit = 0;
  if (!patches.empty() && thickest_.size() >= 3) {
    std::vector<float> recent(thickest_.begin(), thickest_.end());
    limit = drop_margin * take_quantile(recent, 0.75F);
  }
  float thickest = 0;
  for (Patch& patch : patches) {
    for (const Patch& earlier : earlier_) {
      if (iou(patch.box, earlier.box) > 0.3F) patch.sightings = std::max(patch.sightings, earlier.sightings + 1);
    }
    patch.sightings = std::min(patch.sightings, sightings_of_a_thing);
    patch.drop = patch.thickness < limit && patch.sightings < sightings_of_a_thing;
    if (is_surely_drop(patch, patches.size())) thickest = std::max(thickest, patch.thickness);
  }
  if (time >= looked_at_ && time - looked_at_ < look_interval) return;
  looked_at_ = time;
  earlier_.assign(patches.begin(), patches.begin() + std::min(patches.size(), max_remembered_patches));
  thickest_.push_back(thickest);
  if (thickest_.size() > remembered_looks) thickest_.pop_front();
}

}  // namespace watchword::vision
