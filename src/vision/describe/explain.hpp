#pragma once

#include "config/settings/vision.hpp"
#include "vision/describe/insight.hpp"

namespace watchword::vision {

SearchInsight weigh_search(const DetectionResult& result, const config::Vision& settings);

/// A sentence on why the track stands as it does, and what would change that.
std::string explain_standing(const events::TrackView& track, Standing standing, std::span<const SearchInsight> searches,
                             bool has_model);

}  // namespace watchword::vision
