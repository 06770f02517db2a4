#pragma once

#include "base/geometry.hpp"
#include "camera/stream/live_packets.hpp"
#include "camera/stream/live_stream.hpp"
#include "camera/stream/live_video.hpp"
#include "media/decoder.hpp"
#include "media/encoder.hpp"
#include "sched/stage.hpp"

namespace watchword::camera {

/// Feeds the viewed stream to HLS, the WebSocket and other programs. Without privacy masks they get the camera's own
/// packets. With any they get none of those, but video that is painted and encoded again: once for all, and only while
/// someone watches. MPEG-TS and RTSP cannot say how a picture is to be turned, so other programs get such video encoded
/// again too. Safe on any thread; no call waits for the encoder.
class LiveView {
 public:
  /// Past it, packets are refused until the next keyframe, which evicts those that wait.
  static constexpr std::size_t max_backlog_bytes = std::size_t{16} << 20;

  /// Video that is encoded again is scaled down to this.
  static constexpr media::Size largest_masked{1920, 1920};

  LiveView(std::string camera, std::vector<Polygon> masks, sched::Executor& executor);

  /// New masks hold at once. The last mask goes at the next keyframe, since the pictures until then are made of those
  /// that it hid.
  void mask(const std::vector<Polygon>& masks);

  void add(const media::Packet& packet);
  void add(const media::SoundPacket& packet);

  /// The stream has ended.
  void clear();

  /// The camera's format, with the codec string that a player needs. Null while no video comes.
  std::shared_ptr<const media::VideoFormat> format() const;

  void watch(std::unique_ptr<LivePackets::Reader> reader);

  LiveStream& stream() { return stream_; }
  LiveVideo& video() { return video_; }
  sched::LedgerSnapshot ledger() const { return stage_.ledger(); }

 private:
  /// Packets in the order that they came. One without video only ends the generation before it.
  struct Batch {
    std::uint64_t generation = 0;
    std::vector<media::SoundPacket> sound;
    std::vector<media::Packet> video;
  };

  /// One generation's work. For the stage alone.
  struct Recoding {
    std::uint64_t generation = 0;
    std::vector<Polygon> masks;
    media::Decoder decoder;
    std::optional<media::Encoder> encoder;
    MediaTime last_shown;
    MediaTime last_keyframe;
    MonoTime last_encoded = mono_now();
  };

  void remember(const media::Packet& packet);
  bool is_masked(const media::VideoFormat& format) const;
  void feed_encoder(const media::Packet& packet);
  void show_encoded(const media::Packet& packet);
  void show(const media::SoundPacket& packet);
  void offer(std::vector<media::Packet> packets);
  void restart();
  void stop_encoding();

  sched::Verdict work(const Batch& batch, const std::stop_token& stop);
  Result<std::vector<media::Packet>> recode(const Batch& batch, const std::stop_token& stop);
  Result<media::Packet> encode(const media::Frame& frame);

  const std::string camera_;
  LiveStream stream_;
  LiveVideo video_;

  mutable std::mutex mutex_;  ///< Nothing reaches the two above without it.
  LivePackets packets_;
  std::vector<Polygon> masks_;
  bool unmasking_ = false;
  std::vector<media::Packet> gop_;
  std::size_t gop_bytes_ = 0;
  std::vector<media::SoundPacket> sound_;  ///< For the next batch.
  std::uint64_t generation_ = 0;
  bool encoding_ = false;
  bool skipping_ = false;
  std::string last_problem_;

  std::optional<Recoding> recoding_;
  sched::Stage<Batch> stage_;
};

}  // namespace watchword::camera
