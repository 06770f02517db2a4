#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "base/certificate_check.hpp"
#include "base/error.hpp"
#include "media/packet.hpp"

namespace watchword::media {

struct SourceAddress {
  std::string url;  ///< A camera's URL, or a file's path.
  std::string username;
  std::string password;
  Trust trust;     ///< Judges its TLS certificate.
  int rotate = 0;  ///< Degrees clockwise, a multiple of 90. The packets' format gets them as its display matrix.
};

/// One connection to a camera, or a file played as if it were one: paced and looped. It belongs to one thread, and is
/// spent after its first failure. Every wait ends soon after `stop`.
class Source {
 public:
  /// For opening, and between two packets of video.
  static constexpr Duration timeout = std::chrono::seconds(5);

  /// It is called from within read().
  using TakeSound = std::function<void(const SoundPacket&)>;

  /// Without `take_sound`, the camera is not asked for sound.
  static Result<Source> open(const SourceAddress& address, std::stop_token stop, TakeSound take_sound = {});
  Source(Source&&) noexcept;
  Source& operator=(Source&&) noexcept;
  ~Source();

  /// Waits for the next packet of video. The first is a keyframe.
  Result<Packet> read();

 private:
  struct State;
  explicit Source(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace watchword::media
