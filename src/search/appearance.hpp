#pragma once

#include <span>

#include "events/crops.hpp"
#include "events/traits.hpp"

namespace watchword::search {

/// Empty if there are no crops.
events::Appearance appearance_of(std::span<const events::Crop> crops, const std::string& label);

/// For a track whose crops were lost, or never taken. Empty if the thumbnail does not say where it was cut.
std::optional<events::Crop> crop_from_thumbnail(std::string_view jpeg, const events::TrackSummary& summary);

}  // namespace watchword::search
