#include "vision/track/trajectory.hpp"

#include <algorithm>

namespace watchword::vision {
namespace {

using namespace std::chrono_literals;

constexpr Duration max_history = 15s;
constexpr std::size_t max_history_steps = 450;
constexpr float bare_blob_noise = 0.03F;
constexpr float blob_noise = 0.12F;

constexpr double independent_seconds = 0.2;
constexpr float odd_height_doubt = 2;
constexpr float min_guiding_area = 0.3F;

/// The box, moved as little as needed to lie within the blob, or around it where the blob is the smaller.
Box nested_with(Box box, const Box& blob) {
  const auto least_shift = [](float a, float b) { return std::clamp(0.0F, std::min(a, b), std::max(a, b)); };
  box.left += least_shift(blob.left - box.left, blob.right() - box.right());
  box.top += least_shift(blob.top - box.top, blob.bottom() - box.bottom());
  return box;
}

bool similar_extent(float a, float b, float ratio) { return a < b * ratio && b < a * ratio; }

}  // namespace

void Trajectory::Step::follow(const Step& previous) {
  estimate = previous.estimate;
  const auto seconds = static_cast<float>(to_seconds(time - previous.time));
  if (shift) {
    estimate.filter.carry(seconds, *shift);
  } else {
    estimate.filter.coast(seconds);
  }
}

bool Trajectory::Step::apply_blob() {
  BoxFilter& filter = estimate.filter;
  if (!estimate.detected) {
    filter.correct(*blob, bare_blob_noise);
    return true;
  }
  // A blob may hold a shadow or a companion, or lack a part. At the border a thing does change size quickly.
  const Box box = filter.box();
  const float slack = touches_border(*blob) ? 1.5F : 1;
  const float width = estimate.aspect ? *estimate.aspect * box.height : box.width;
  const bool alike =
      similar_extent(width, blob->width, 1.6F * slack) && similar_extent(box.height, blob->height, 1.3F * slack);
  if (time - *estimate.detected <= detection_outranks_blobs) return alike;
  if (alike) {
    filter.correct(*blob, blob_noise);
  } else if (blob->area() > min_guiding_area * box.area()) {
    filter.correct(nested_with(box, *blob), blob_noise);
  }
  return alike;
}

void Trajectory::Step::apply_detection() {
  BoxFilter& filter = estimate.filter;
  const bool cut = touches_border(*detection);
  if (estimate.detected) {
    // A model makes the same mistake on frames that are close together, so each of those says less.
    const double gap = std::max(to_seconds(time - *estimate.detected), independent_seconds / 5);
    const auto repetition = static_cast<float>(std::sqrt(std::max(1.0, independent_seconds / gap)));
    // A box of an odd height shows a part of the thing, or the thing and another.
    const float oddness = cut ? 0 : std::abs(std::log(detection->height / filter.box().height));
    if (cut) filter.loosen_size();
    filter.correct(*detection, detection_noise * repetition * (1 + odd_height_doubt * oddness));
  } else {
    filter.place(*detection);
  }
  estimate.detected = time;
  estimate.aspect = cut ? std::nullopt : std::optional(filter.box().width / filter.box().height);
}

Trajectory::Trajectory(MediaTime time, const Box& box, Source source) {
  steps_.push_back({time, {BoxFilter(box)}});
  if (source == Source::detection) fit_detection(time, box, 0);
}

Trajectory Trajectory::branch(MediaTime time, const Box& detected) const {
  Trajectory branch(time, detected, Source::detection);
  for (std::size_t i = steps_until(time); i < steps_.size(); ++i) branch.advance(steps_[i].time, steps_[i].shift);
  return branch;
}

void Trajectory::advance(MediaTime time, std::optional<Point> shift) {
  Step step{time, steps_.back().estimate, shift};
  step.follow(steps_.back());
  steps_.push_back(step);
  while (steps_.size() > max_history_steps || time - steps_.front().time > max_history) steps_.pop_front();
}

bool Trajectory::fit_blob(const Box& blob) {
  steps_.back().blob = blob;
  return steps_.back().apply_blob();
}

void Trajectory::fit_detection(MediaTime time, const Box& box, float noise) {
  const std::size_t count = steps_until(time);
  if (count == 0) return;
  Step& then = steps_[count - 1];
  then.detection = box;
  then.detection_noise = noise;
  then.apply_detection();
  for (std::size_t i = count; i < steps_.size(); ++i) {
    Step& step = steps_[i];
    step.follow(steps_[i - 1]);
    if (step.blob) step.apply_blob();
    if (step.detection) step.apply_detection();
  }
}

const BoxFilter* Trajectory::at(MediaTime time) const {
  const std::size_t count = steps_until(time);
  return count == 0 ? nullptr : &steps_[count - 1].estimate.filter;
}

std::size_t Trajectory::steps_until(MediaTime time) const {
  return std::ranges::upper_bound(steps_, time, {}, &Step::time) - steps_.begin();
}

}  // namespace watchword::vision
