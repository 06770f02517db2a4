#pragma once

#include <deque>
#include <vector>

#include "base/geometry.hpp"
#include "base/time.hpp"

namespace watchword::vision {

/// Tells things from rain and snow, which are thin, brighter than what is behind them, and never stay in one place.
/// It learns how thick the drops are, so in dry weather it takes nothing for a drop. Remembers a few seconds.
class Rain {
 public:
  /// A patch with nothing in it that is darker than the background.
  struct Patch {
    Box box;
    float length = 0;  ///< As a share of the picture's side, as is the next.
    float thickness = 0;
    bool upright = false;
    int sightings = 0;  ///< Set by classify(): how many earlier looks in a row found it there.
    bool drop = false;  ///< Set by classify().
  };

  /// No drop is thicker, so thicker patches need not be classified.
  static constexpr float max_thickness = 0.03F;

  /// Call it for every frame, also without patches.
  void classify(std::vector<Patch>& patches, MediaTime time);

 private:
  std::vector<Patch> earlier_;
  MediaTime looked_at_;
  std::deque<float> thickest_;  // Of the new patches, in each recent look.
};

}  // namespace watchword::vision
