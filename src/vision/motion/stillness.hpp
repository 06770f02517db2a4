#pragma once

#include <memory>
#include <optional>

#include "config/settings/vision.hpp"
#include "media/frame.hpp"

namespace watchword::vision {

/// Tells whether a scene in which nothing happened is still the same, from its keyframes and from samples of the
/// packets between them. It takes less to count as a change here than to count as motion. One caller at a time.
class Stillness {
 public:
  Stillness();
  ~Stillness();

  /// The next keyframe is compared with nothing.
  void begin(const config::Vision& settings);

  /// Compares it with the last keyframe.
  bool holds_at_keyframe(const media::Frame& frame);

  /// Compares it with the last picture of either kind. It may have been drawn on a flat one of the level `blank`.
  bool holds_at_sample(const media::Frame& frame, std::optional<int> blank);

  /// For when the last change was nothing, such as a clock in the picture. Its place is left out from now on, unless
  /// that would leave out too much.
  bool excuse_change();

  /// Whether the last keyframe looks as the one before the last call to mark() did.
  bool is_as_marked() const;
  void mark();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace watchword::vision
