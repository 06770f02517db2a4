#pragma once

#include "archive/format/footage_file.hpp"
#include "archive/recording/packet_buffer.hpp"
#include "media/fragment.hpp"
#include "media/sound.hpp"

namespace watchword::archive {

/// A file ends at the first keyframe past either.
struct FileLimits {
  Duration length = std::chrono::seconds(60);
  std::uint64_t bytes = 256 << 20;
};

/// The bytes that a cut adds to a file.
struct Piece {
  std::string bytes;
  bool begins_file = false;
  store::Recording recording;  ///< With them added.
};

/// Makes one camera's cuts into the bytes of its files, and decides where one file ends. No threads and no I/O; one
/// caller at a time.
class Packer {
 public:
  /// Given another packer's `utc_offset`, its files meet that one's exactly.
  explicit Packer(std::string camera, Duration utc_offset = {})
      : utc_offset_(utc_offset), recording_{std::move(camera)} {}

  /// `utc` is when the cut's first picture is decoded. After a failure, the next piece begins a file.
  Result<Piece> pack(const Cut& cut, UtcTime utc, FileLimits limits);

  Duration utc_offset() const { return utc_offset_; }

  /// The file cannot be written to any more. The next piece begins one, at a keyframe.
  void abandon_file() { tracks_ = {}; }

  /// Why the sound is left out, if it is.
  const std::string& sound_problem() const { return sound_problem_; }

 private:
  void take_sound(const Cut& cut);
  bool file_is_over(const Cut& cut, bool clock_was_set, FileLimits limits) const;
  Result<std::string> begin_file(const Cut& cut);
  UtcTime utc_of(MediaTime time) const;

  Duration utc_offset_{};  ///< Kept while footage runs on, so that one file ends just where the next starts.
  std::optional<media::AacConverter> converter_;
  std::vector<media::SoundPacket> sound_;  ///< Fit for MP4, and not yet in a file.
  std::string sound_problem_;

  // The file in hand. There is none without a video track.
  media::Tracks tracks_;
  std::shared_ptr<const media::VideoFormat> camera_format_;
  store::Recording recording_;
  MediaTime origin_;
  MediaTime sound_end_;
  int fragments_ = 0;
};

}  // namespace watchword::archive
