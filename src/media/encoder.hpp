#pragma once

#include <memory>
#include <optional>

#include "base/error.hpp"
#include "media/packet.hpp"

namespace watchword::media {

/// What all pictures of one encoded stream share.
struct PictureFormat {
  Size size;  ///< Its sides are even.
  bool full_range = false;
  bool bt709 = false;

  /// The nearest that H.264 can hold, within `limit`.
  static PictureFormat of(const Frame& frame, Size limit = {16384, 16384});

  bool operator==(const PictureFormat&) const = default;
};

/// Encodes H.264 for MP4 on the calling thread, a packet for each frame and with no delay. Equal input gives equal
/// bytes, and the streams of encoders with one PictureFormat can be joined. One caller at a time.
class Encoder {
 public:
  /// The encoder aims to stay within it.
  struct Budget {
    std::uint64_t bytes = 0;
    std::size_t frames = 0;
  };

  static Result<Encoder> open(const PictureFormat& pictures, std::optional<Budget> budget = {});

  const PictureFormat& pictures() const { return pictures_; }
  const std::shared_ptr<const VideoFormat>& format() const { return format_; }

  /// A frame of another size is scaled. The first is a keyframe in any case.
  Result<Packet> encode(const Frame& frame, bool keyframe = false);

 private:
  struct State;
  Encoder() = default;

  PictureFormat pictures_;
  std::shared_ptr<const VideoFormat> format_;
  std::shared_ptr<State> state_;
};

}  // namespace watchword::media
