#pragma once

#include <optional>
#include <vector>

#include "media/packet.hpp"

namespace watchword::camera {

/// Hands the viewed stream's packets, as they may be shown, to those who pass them on. Each gets one run of video in
/// one format, from a keyframe, and is then destroyed. One caller at a time.
class LivePackets {
 public:
  static constexpr std::size_t max_readers = 256;

  /// Its calls must not wait.
  class Reader {
   public:
    virtual ~Reader() = default;
    virtual bool has_gone() const = 0;

    /// Before the first packet. `sound` is null for none.
    virtual void begin(const media::Packet& keyframe, const std::shared_ptr<const media::SoundFormat>& sound) = 0;
    virtual void take(const media::Packet& packet) = 0;
    virtual void take(const media::SoundPacket& packet) = 0;

    /// One that wants no pictures gets sound at once.
    virtual bool wants_pictures() const { return true; }
  };

  /// One past the limit is dropped.
  void watch(std::unique_ptr<Reader> reader);

  void add(const media::Packet& packet);
  void add(const media::SoundPacket& packet);

  /// Notes the camera's sound, also while none is handed on.
  void expect(const media::SoundPacket& packet);

  /// Ends the runs that have begun.
  void restart();

  /// The stream has ended.
  void clear();

  bool is_watched();
  bool wants_pictures();

 private:
  struct Entry {
    std::unique_ptr<Reader> reader;
    std::shared_ptr<const media::VideoFormat> video;  ///< Null until it has begun.
    std::shared_ptr<const media::SoundFormat> sound;
  };

  std::vector<Entry> entries_;
  std::shared_ptr<const media::SoundFormat> sound_;
  MediaTime last_sound_;
  std::optional<MediaTime> first_picture_;
};

}  // namespace watchword::camera
