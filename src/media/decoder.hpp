#pragma once

#include <memory>
#include <vector>

#include "base/error.hpp"
#include "media/frame.hpp"
#include "media/packet.hpp"

namespace watchword::media {

struct Decoded {
  std::vector<Frame> frames;  ///< In the order shown. A stream that reorders frames gives them a few packets late.
  bool corrupt = false;       ///< The packet was refused, or a frame has errors painted over.
};

/// Decodes one stream on the calling thread, and follows its changes of format. One caller at a time.
class Decoder {
 public:
  /// Larger pictures are refused before memory is spent on them.
  static constexpr std::int64_t max_pixels = 128'000'000;
  static Result<> check_size(Size size);

  Decoder();
  ~Decoder();

  /// Fails only when the format cannot be decoded at all.
  Result<Decoded> decode(const Packet& packet);

  /// The frames still held back. The next packet must be a keyframe.
  Result<Decoded> drain();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace watchword::media
