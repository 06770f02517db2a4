#pragma once

#include <cstdint>

#include "events/traits.hpp"

namespace watchword::search {

/// CIELAB, in which equal distances look about equally different.
struct Lab {
  static Lab of(std::uint8_t red, std::uint8_t green, std::uint8_t blue);

  float l = 0;
  float a = 0;
  float b = 0;
};

/// Counts the colours of one part of a thing, and names it by them.
class ColourTally {
 public:
  /// Paint and glass mirror the sky and the road, so a vehicle is judged by other rules than cloth or fur.
  explicit ColourTally(bool is_vehicle) : is_vehicle_(is_vehicle) {}

  void add(Lab pixel, float weight);

  /// One or two, the chief one first. None if no colour stands out.
  std::vector<events::Colour> names() const;

 private:
  bool is_vehicle_;
  std::array<float, events::colour_names.size()> weights_{};
};

}  // namespace watchword::search
