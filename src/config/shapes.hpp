#pragma once

#include <vector>

#include "config/field.hpp"
#include "vision/settings.hpp"

namespace watchword::config {

std::vector<vision::Polygon> read_masks(const Field& field);

/// One whose outline crosses itself hides all that lies between its points.
std::vector<vision::Polygon> read_privacy_masks(const Field& field);

/// These come sorted by name, since JSON keeps no order.
std::vector<vision::Zone> read_zones(const Field& field);
std::vector<vision::Line> read_lines(const Field& field);

}  // namespace watchword::config
