#pragma once

#include "vision/track/appearance.hpp"

namespace watchword::vision {

/// The place where a thing stands still. Its own pixels vouch for it there, long after the background absorbs it.
class Rest {
 public:
  Rest(const Box& box, const Pattern& pattern, MediaTime time)
      : box_(box), pattern_(pattern), checked_(time), last_intact_(time) {}

  /// Looks at the place again. `stirred` says that it holds foreground, and `passed` that a moving track overlaps it.
  void check(const media::Frame& frame, bool stirred, bool passed);

  /// The model has seen the thing here, looking like this.
  void confirm(const Box& box, const Pattern& pattern);

  const Box& box() const { return box_; }

  /// Whether the pattern was there at the last check.
  bool intact() const { return intact_; }

  MediaTime last_intact() const { return last_intact_; }

  /// Whether the model has seen the thing here since the place last changed.
  bool confirmed() const { return confirmed_; }

  /// Whether the thing has become background, so that it will leave a ghost when it goes.
  bool absorbed() const { return absorbed_; }

 private:
  Box box_;
  Pattern pattern_;
  MediaTime checked_;
  MediaTime last_intact_;
  bool intact_ = true;
  bool confirmed_ = false;
  bool absorbed_ = false;
};

}  // namespace watchword::vision
