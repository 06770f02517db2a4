#pragma once

#include <map>
#include <mutex>

#include "media/segment_ring.hpp"
#include "media/sound.hpp"

namespace watchword::camera {

/// Gives a live segment's sound as MP4 can hold it. What needs converting costs nothing until a player asks. Safe on
/// any thread.
class LiveSound {
 public:
  /// Null for a silent segment.
  std::shared_ptr<const media::SoundFormat> format_of(const media::Segment& segment);

  std::vector<media::SoundPacket> packets_of(const media::Segment& segment);

 private:
  std::mutex mutex_;
  std::optional<media::AacConverter> converter_;  ///< It runs on from one segment to the next, so no seam is heard.
  std::int64_t next_number_ = 0;
  std::int64_t run_ = 0;
  std::map<std::int64_t, std::vector<media::SoundPacket>> converted_;  ///< By segment.
};

}  // namespace watchword::camera
