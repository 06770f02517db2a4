#pragma once

#include <array>

#include "base/geometry.hpp"
#include "media/frame.hpp"

/// Compares how one spot looks in two pictures, whatever the light. No I/O.
namespace watchword::archive {

/// A part of a picture, averaged down to a few cells.
struct Patch {
  static constexpr int side = 24;
  static constexpr int cells = side * side;

  std::array<std::array<std::uint8_t, 3>, cells> rgb{};
};

/// What is kept of one picture.
struct Look {
  UtcTime time;
  Box box;  ///< Where the spot lies in this picture.
  Patch spot;
  Patch scene;
  float brightness = 0;  ///< These three are of the scene.
  float contrast = 0;
  bool coloured = false;

  /// `box` was drawn on a picture that has to be turned clockwise by `quarter_turns` to lie as this one does.
  static Look of(const media::Frame& frame, UtcTime time, Box box, int quarter_turns = 0);

  /// The spot is all black or all white, as under a mask, in the dark or in glare.
  bool is_blank() const;
};

/// The share of the spot's edges that only one of the two has, from 0 to 1. Light scales edges, but seldom moves them.
float difference(const Look& a, const Look& b);

/// Two looks that differ by less show the same things.
inline constexpr float least_change = 0.2F;

inline bool alike(const Look& a, const Look& b) { return difference(a, b) < least_change; }

/// Of the cells in which two looks in the same light differ, the share that `look` has as `one` has them. It tells
/// which of the two is there while someone hides a part of the spot.
float share_like(const Look& look, const Look& one, const Look& other);

/// The whole picture is much brighter or darker, or has gone to or from infrared.
bool light_differs(const Look& a, const Look& b);

/// Little of the whole picture is where it was.
bool view_differs(const Look& a, const Look& b);

/// All that differs is a shadow that reaches in from outside the spot.
bool only_shade_differs(const Look& a, const Look& b);

}  // namespace watchword::archive
