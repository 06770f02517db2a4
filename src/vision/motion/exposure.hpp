#pragma once

#include <span>

namespace watchword::vision {

/// One pixel's brightness in the background and in the present frame.
struct BrightnessPair {
  float background = 0;
  float now = 0;
};

/// How the whole picture's brightness has changed: now = gain * background + offset.
struct Exposure {
  float gain = 1;
  float offset = 0;
  float noise = 0;  ///< The typical difference that this leaves unexplained.
};

/// Pairs that show something other than the background may be many; they do not bend the fit.
Exposure fit_exposure(std::span<const BrightnessPair> pairs);

/// The same for a chroma plane, where white balance is the offset, and a switch to infrared makes the gain zero.
Exposure fit_tint(std::span<const BrightnessPair> pairs);

}  // namespace watchword::vision
