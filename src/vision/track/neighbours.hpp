#pragma once

#include <span>
#include <vector>

#include "vision/track/track.hpp"

namespace watchword::vision {

/// How the other tracks bear on one. It holds references, and is for one expression.
struct Neighbours {
  const Track& track;
  std::span<const Track> all;
  MediaTime now;

  /// The other moving things that overlap it.
  std::vector<Box> passers() const;

  /// What may hide a thing at rest: one that came later, or a larger patch that has no name yet.
  std::vector<Box> coverers() const;

  enum class Hiders { all, unparked };

  /// Whether a thing that the model sees covers much of it.
  bool hide_it(Hiders hiders = Hiders::all) const;

  /// Whether it lies within a better known thing, of which it may be a part.
  bool enclose_it() const;

  /// Whether it is a person who has only ever been seen within a vehicle that came with them.
  bool carry_it() const;

  /// A track of the same label that moves along with nearly the same box. Null if there is none.
  const Track* twin() const;

  /// Whether no active thing is near.
  bool are_far() const;
};

}  // namespace watchword::vision
