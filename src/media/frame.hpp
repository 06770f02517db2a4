#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/time.hpp"

namespace watchword::media {

struct Size {
  int width = 0;
  int height = 0;

  bool operator==(const Size&) const = default;
};

/// A rectangle in pixels.
struct Rect {
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;

  bool operator==(const Rect&) const = default;
};

/// One 8-bit plane of a picture.
struct Plane {
  const std::uint8_t* data = nullptr;
  int stride = 0;
  Size size;
};

/// A decoded picture: upright, 8-bit YUV 4:2:0. Copies share the pixels, which never change.
struct Frame {
  Plane luma;
  Plane blue;
  Plane red;
  bool full_range = false;  ///< Luma spans 0-255 rather than 16-235.
  bool bt709 = false;       ///< Otherwise BT.601.
  MediaTime time;
  MonoTime arrival;  ///< When its packet reached us.
  std::shared_ptr<const void> pixels;

  Size size() const { return luma.size; }
  Rect bounds() const { return {0, 0, luma.size.width, luma.size.height}; }
};

/// Packed red, green and blue bytes, with no padding between rows.
struct Image {
  Size size;
  std::vector<std::uint8_t> rgb;
};

}  // namespace watchword::media
