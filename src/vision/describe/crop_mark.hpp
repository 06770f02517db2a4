#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/geometry.hpp"

/// A comment in a thumbnail's JPEG says where in the picture it was cut.
namespace watchword::vision {

/// A track's thumbnail is a square of this many times its box's longer side, and of at least this many pixels.
inline constexpr float thumbnail_reach = 1.4F;
inline constexpr int least_thumbnail_side = 96;

std::string with_crop(std::string jpeg, const Box& crop);
std::optional<Box> crop_of(std::string_view jpeg);

}  // namespace watchword::vision
