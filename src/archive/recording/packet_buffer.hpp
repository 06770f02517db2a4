#pragma once

#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "media/packet.hpp"

namespace watchword::archive {

/// Packets that make one fragment.
struct Cut {
  std::vector<media::Packet> video;
  std::vector<media::SoundPacket> sound;
  MediaTime end;           ///< When the picture that follows is decoded.
  bool continues = false;  ///< It follows the last cut with nothing left out. If not, it starts with a keyframe.
  bool last = false;       ///< Its stream ends with it.
};

/// One camera's packets that have not been written: the pre-roll, and what waits for the disk. It decides which of them
/// are recorded. No threads and no I/O; one caller at a time.
class PacketBuffer {
 public:
  /// Past this the oldest GOP goes, wanted or not.
  static constexpr std::size_t max_bytes = std::size_t{64} << 20;

  /// A kill loses this much at most, besides what has come since the last cut.
  static constexpr Duration fragment_length = std::chrono::milliseconds(800);

  void add(const media::Packet& packet);
  void add(const media::SoundPacket& packet);

  /// The next packet does not follow the last.
  void end_stream();

  /// Records from the keyframe at or before `from`, as far as that is still here.
  void want(MediaTime from, MediaTime until);

  /// The same, up to the newest packet.
  void want_since(MediaTime from);

  /// Empty until a fragment's worth of wanted packets has come or, with `hurry`, any.
  std::optional<Cut> cut(bool hurry = false);

  /// The stretches that cuts have passed over, each as a stream that has ended. An event that is raised late, as speech
  /// is, may yet want them.
  std::vector<PacketBuffer> take_skipped() { return std::exchange(skipped_, {}); }

  /// Whether it has pictures of that time.
  bool holds(MediaTime from, MediaTime until) const;

  /// The next cut does not continue the last.
  void break_off() { continues_ = false; }

  bool is_empty() const { return video_.empty(); }

  /// Drops the GOPs that end before `oldest` and are not wanted, and what is past the bound. Gives the number of
  /// wanted pictures that were lost.
  std::size_t trim(MediaTime oldest);

  /// Whether some of what is wanted has not been cut yet.
  bool is_wanted() const { return wish_.has_value(); }

  /// Whether the next cut may continue the last.
  bool may_continue() const { return continues_; }

 private:
  struct Entry {
    media::Packet packet;
    bool last = false;
  };

  struct Wish {
    MediaTime from;
    MediaTime until;
  };

  std::size_t keyframe_by(MediaTime time) const;
  std::size_t next_keyframe(std::size_t from) const;
  std::size_t fragment_size(bool hurry) const;
  void skip(std::size_t count);
  void drop(std::size_t count);
  void take_sound(MediaTime before, std::vector<media::SoundPacket>* taken);

  std::deque<Entry> video_;
  std::deque<media::SoundPacket> sound_;
  std::vector<PacketBuffer> skipped_;
  std::size_t bytes_ = 0;
  std::optional<Wish> wish_;
  bool continues_ = false;
  Duration step_ = std::chrono::milliseconds(40);
};

}  // namespace watchword::archive
