#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "media/packet.hpp"

namespace watchword::camera {

/// Serves the viewed stream as fragmented MP4, a frame at a time, and starts each viewer at the latest keyframe. It
/// remuxes only while someone watches. Safe on any thread.
class LiveVideo {
 public:
  using Bytes = std::shared_ptr<const std::string>;

  /// In a larger GOP, new viewers wait for the next keyframe.
  static constexpr std::size_t max_gop_bytes = std::size_t{48} << 20;
  static constexpr std::size_t max_viewers = 256;

  /// Its calls must not wait.
  class Viewer {
   public:
    virtual ~Viewer() = default;
    virtual bool has_gone() const = 0;

    /// The fragments that follow count their times from `origin`. `header` is null if MP4 cannot hold the format.
    virtual void begin(const media::VideoFormat& format, MediaTime origin, const Bytes& header) = 0;
    virtual void take(const Bytes& fragment, bool keyframe) = 0;

    /// No video comes until the next begin().
    virtual void interrupt() = 0;
  };

  void add(const media::Packet& packet);

  /// Video is on its way, so viewers wait for it.
  void expect();

  /// Forgets the video so far. What comes next begins anew, with no interruption.
  void restart();

  bool is_watched();

  /// The stream has ended.
  void clear();

  /// Copies a GOP, so it is too slow for the network thread. A viewer past the limit is dropped.
  void watch(std::unique_ptr<Viewer> viewer);

 private:
  void begin(Viewer& viewer) const;

  std::mutex mutex_;
  bool live_ = false;
  MediaTime origin_;
  /// The last one is not sent until the next tells its length: a browser drops the rest of a GOP after a gap.
  std::vector<media::Packet> gop_;
  std::size_t gop_bytes_ = 0;
  std::vector<std::unique_ptr<Viewer>> viewers_;
};

}  // namespace watchword::camera
