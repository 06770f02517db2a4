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

/// The URL with the login inside it, escaped, as FFmpeg wants it.
std::string url_with_login(const SourceAddress& address);

/// One connection to a camera, or a file played as if it were one: paced and looped. It belongs to one thread, and is
/// spent after its first failure. Every wait ends soon after `stop`.
class Source {
 public:
  /// For opening, and between two packets of video.
  static constexpr Duration timeout = std::chrono::seconds(5);

  /// It is called from within read().
  using TakeSound = std::function<void(const SoundPacket&)>;

  /// For a source that has no picture. Both are called from within read_sound().
  struct Listener {
    TakeSound sound;  ///< Gets PCM, in bursts if it comes so. Each packet's time is when it was live.
    /// Sound has come, or its next burst is not yet overdue. It is called at least several times a second.
    std::function<void()> alive;
  };

  /// Without `take_sound`, a camera that has video is not asked for sound.
  static Result<Source> open(const SourceAddress& address, std::stop_token stop, TakeSound take_sound = {});
  Source(Source&&) noexcept;
  Source& operator=(Source&&) noexcept;
  ~Source();

  /// Waits for the next packet of video. The first is a keyframe.
  Result<Packet> read();

  /// It declares sound and no video. It is then read with read_sound() alone, and `take_sound` is not used.
  bool is_sound_only() const;

  /// Waits for more sound. The first second or so is held back until its time is known.
  Result<> read_sound(const Listener& listener);

  /// FFmpeg's name for what the source sends. Known after read_sound().
  std::string sound_codec() const;

 private:
  struct State;
  explicit Source(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace watchword::media
