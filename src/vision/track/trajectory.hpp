#pragma once

#include <deque>
#include <optional>

#include "base/time.hpp"
#include "vision/track/box_filter.hpp"

namespace watchword::vision {

/// For this long after a detection, blobs do not move a box: they hold shadows and companions.
inline constexpr Duration detection_outranks_blobs = std::chrono::seconds(2);

/// A box's recent past, with what each frame measured. A late detection is applied at its own frame, and the frames
/// since are replayed on top of it. Keeps at most 15 seconds and 450 frames.
class Trajectory {
 public:
  enum class Source { blob, detection };

  Trajectory(MediaTime time, const Box& box, Source source);

  /// For a thing that a late detection found within this one: it starts there and has moved as this one has.
  Trajectory branch(MediaTime time, const Box& detected) const;

  /// Adds a frame. With no measured shift, the box coasts.
  void advance(MediaTime time, std::optional<Point> shift);

  /// Offers the newest frame's moving patch. False if it is too unlike the box that the model drew.
  bool fit_blob(const Box& blob);

  void fit_detection(MediaTime time, const Box& box, float noise);

  const BoxFilter& now() const { return steps_.back().estimate.filter; }

  /// Null for a time before the track began, or too long ago.
  const BoxFilter* at(MediaTime time) const;

 private:
  struct Estimate {
    BoxFilter filter;
    std::optional<MediaTime> detected;
    std::optional<float> aspect;  ///< Width over height at the last detection, unless the border cut it.
  };

  struct Step {
    MediaTime time;
    Estimate estimate;
    std::optional<Point> shift;
    std::optional<Box> blob;
    std::optional<Box> detection;
    float detection_noise = 0;

    void follow(const Step& previous);
    bool apply_blob();
    void apply_detection();
  };

  std::size_t steps_until(MediaTime time) const;

  std::deque<Step> steps_;
};

}  // namespace watchword::vision
