#pragma once

#include <functional>
#include <span>
#include <vector>

#include "config/settings/vision.hpp"
#include "vision/detect/detector.hpp"

namespace watchword::vision {

/// Crops that show the targets, each with some surroundings and at a size that suits the model. Neighbours share a
/// crop when that is cheaper. One run costs at most one square input of the loop's size, or two inputs of a model
/// with a fixed size; targets that do not fit, from the end of the list, are left out. A thing that is already
/// followed is shown smaller.
std::vector<Region> plan_regions(std::span<const Box> targets, media::Size frame, const config::Loop& loop,
                                 const DetectorTraits& model, const std::function<bool(const Box&)>& is_followed = {});

/// The whole picture, and then its overlapping tiles if the loop asks for them.
std::vector<Region> plan_sweep(media::Size frame, const config::Loop& loop, const DetectorTraits& model);

/// The same place in fractions of the picture.
Box to_box(media::Rect area, media::Size frame);

}  // namespace watchword::vision
