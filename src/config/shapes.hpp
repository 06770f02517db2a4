#pragma once

#include <vector>

#include "config/field.hpp"
#include "config/settings/vision.hpp"

namespace watchword::config {

std::vector<Polygon> read_masks(const Field& field);

/// One whose outline crosses itself hides all that lies between its points.
std::vector<Polygon> read_privacy_masks(const Field& field);

/// These come sorted by name, since JSON keeps no order.
std::vector<Zone> read_zones(const Field& field);
std::vector<Line> read_lines(const Field& field);

}  // namespace watchword::config
