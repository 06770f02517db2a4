#pragma once

#include <optional>
#include <string>

namespace watchword::onvif {

/// In ONVIF's generic spaces: right, up and closer are positive, and 1 is the most.
struct Axes {
  std::optional<double> pan;
  std::optional<double> tilt;
  std::optional<double> zoom;

  bool turns() const { return pan.value_or(0) != 0 || tilt.value_or(0) != 0; }
  bool zooms() const { return zoom.value_or(0) != 0; }

  bool operator==(const Axes&) const = default;
};

/// A command that starts or ends a movement.
struct Move {
  enum class Kind { continuous, relative, absolute, home, preset, stop };

  Kind kind = Kind::stop;
  Axes axes;
  std::optional<double> speed;  ///< Absent for the camera's own choice.
  std::string preset;
};

/// What a camera says of itself. Many say nothing, or always the same.
struct Status {
  Axes position;
  bool moving = false;
};

}  // namespace watchword::onvif
