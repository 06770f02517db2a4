#pragma once

#include "server/routes/input.hpp"

namespace watchword::server {

inline constexpr int widest_picture = 16384;

/// `width` holds the route's default.
inline void read_width(Input& in, int& width) {
  in.query("width", width, {.about = "The greatest width in pixels", .least = 16, .most = widest_picture});
}

}  // namespace watchword::server
