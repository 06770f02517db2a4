#include "vision/track/box_filter.hpp"

namespace watchword::vision {
namespace {

// Standard deviations in box sizes. The drifts are what one second adds.
constexpr float first_position_noise = 0.08F;
constexpr float first_velocity_noise = 3;
constexpr float velocity_drift = 0.6F;
constexpr float extent_drift = 0.3F;
constexpr float flow_drift = 0.7F;
constexpr float flow_noise = 0.1F;
constexpr float extent_noise_ratio = 1.6F;  // A size is measured less surely than a centre.

constexpr float loose_extent_noise = 0.3F;

constexpr float squared(float value) { return value * value; }

}  // namespace

void BoxFilter::Axis::coast(float seconds, float scale) {
  const float drift = squared(velocity_drift * scale) * seconds;
  position += velocity * seconds;
  position_variance += seconds * (2 * covariance + seconds * (velocity_variance + drift / 3));
  covariance += seconds * (velocity_variance + drift / 2);
  velocity_variance += drift;
  extent_variance += squared(extent_drift) * seconds;
}

void BoxFilter::Axis::carry(float seconds, float shift, float scale) {
  position += shift;
  position_variance += squared(flow_drift * scale) * seconds;
  covariance = 0;
  velocity_variance += squared(velocity_drift * scale) * seconds;
  extent_variance += squared(extent_drift) * seconds;

  // The shift measures velocity * seconds.
  const float gain = velocity_variance * seconds / (velocity_variance * squared(seconds) + squared(flow_noise * scale));
  velocity += gain * (shift - velocity * seconds);
  velocity_variance *= 1 - gain * seconds;
}

void BoxFilter::Axis::correct(float centre, float size, float noise, float scale) {
  const float total = position_variance + squared(noise * scale);
  const float surprise = centre - position;
  const float kept = 1 - position_variance / total;
  position += position_variance / total * surprise;
  velocity += covariance / total * surprise;
  velocity_variance = std::max(0.0F, velocity_variance - squared(covariance) / total);
  covariance *= kept;
  position_variance *= kept;

  const float gain = extent_variance / (extent_variance + squared(extent_noise_ratio * noise));
  extent += gain * (size - extent);
  extent_variance *= 1 - gain;
}

BoxFilter::BoxFilter(const Box& box) {
  x_.velocity_variance = y_.velocity_variance = squared(first_velocity_noise * box.scale());
  place(box);
}

void BoxFilter::coast(float seconds) {
  const float scale = box().scale();
  x_.coast(seconds, scale);
  y_.coast(seconds, scale);
}

void BoxFilter::carry(float seconds, Point shift) {
  const float scale = box().scale();
  x_.carry(seconds, shift.x, scale);
  y_.carry(seconds, shift.y, scale);
}

void BoxFilter::correct(const Box& measured, float noise) {
  const float scale = box().scale();
  x_.correct(measured.centre().x, measured.width, noise, scale);
  y_.correct(measured.centre().y, measured.height, noise, scale);
}

void BoxFilter::loosen_size() {
  x_.extent_variance += squared(loose_extent_noise);
  y_.extent_variance += squared(loose_extent_noise);
  x_.position_variance += squared(loose_extent_noise * x_.extent / 2);
  y_.position_variance += squared(loose_extent_noise * y_.extent / 2);
}

void BoxFilter::place(const Box& box) {
  x_.position = box.centre().x;
  y_.position = box.centre().y;
  x_.extent = box.width;
  y_.extent = box.height;
  x_.position_variance = y_.position_variance = squared(first_position_noise * box.scale());
  x_.extent_variance = y_.extent_variance = squared(extent_noise_ratio * first_position_noise);
  x_.covariance = y_.covariance = 0;
}

Box BoxFilter::box() const { return {x_.position - x_.extent / 2, y_.position - y_.extent / 2, x_.extent, y_.extent}; }

}  // namespace watchword::vision
