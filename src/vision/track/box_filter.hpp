#pragma once

#include "base/geometry.hpp"

namespace watchword::vision {

/// A Kalman filter for a box: a centre with a steady velocity, and a size that drifts. Time is in seconds, and noise
/// is in proportion to the box, so near and far things behave alike at any frame rate.
class BoxFilter {
 public:
  explicit BoxFilter(const Box& box);

  /// Moves on by the velocity alone.
  void coast(float seconds);

  /// Moves on by a shift that was measured in the pixels.
  void carry(float seconds, Point shift);

  /// `noise` is the measurement's standard deviation, as a share of the box.
  void correct(const Box& measured, float noise);

  /// Makes the size less sure, for when it may be changing quickly.
  void loosen_size();

  /// Takes the box as it is, and keeps the velocity.
  void place(const Box& box);

  Box box() const;
  Point velocity() const { return {x_.velocity, y_.velocity}; }

  /// Standard deviations.
  float position_spread() const { return std::sqrt(x_.position_variance); }
  float velocity_spread() const { return std::sqrt(x_.velocity_variance); }

 private:
  /// The two directions do not affect each other.
  struct Axis {
    float position = 0;
    float velocity = 0;
    float extent = 0;
    float position_variance = 0;
    float covariance = 0;
    float velocity_variance = 0;
    float extent_variance = 0;  ///< Relative to the extent.

    void coast(float seconds, float scale);
    void carry(float seconds, float shift, float scale);
    void correct(float centre, float size, float noise, float scale);
  };

  Axis x_;
  Axis y_;
};

}  // namespace watchword::vision
