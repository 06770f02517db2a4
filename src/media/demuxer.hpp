#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>

#include "base/certificate_check.hpp"
#include "base/error.hpp"
#include "base/time.hpp"
#include "media/ffmpeg.hpp"

namespace watchword::media {

/// Private to this module: the packets of one file or connection, as they are, timed in microseconds.
class Demuxer {
 public:
  static Result<std::unique_ptr<Demuxer>> open_file(const std::filesystem::path& file);

  /// Every wait ends soon after `stop`, or once no video has come for `timeout`.
  static Result<std::unique_ptr<Demuxer>> open_url(const std::string& url, Trust trust, Duration timeout,
                                                   bool with_sound, std::stop_token stop);

  ~Demuxer();

  using TakeSound = std::function<void(PacketHandle, const AVCodecParameters&)>;

  /// Null at the end. The packets of the first sound stream that it passes go to `take_sound`.
  Result<PacketHandle> read(const TakeSound& take_sound = {});

  /// Known after read() has given a packet.
  ParametersHandle parameters() const { return parameters_of(*input_->streams[stream_]); }

  std::optional<Duration> duration() const;

  /// False for MJPEG over HTTP, whose timestamps FFmpeg makes up.
  bool has_timestamps() const;

  /// True for containers, such as MPEG-TS, whose clock may jump.
  bool clock_may_jump() const { return (input_->iformat->flags & AVFMT_TS_DISCONT) != 0; }

 private:
  int connect(const std::string& url, bool with_sound, bool udp_only);
  int open(const std::string& address, Options options);
  int read_frame(AVPacket& packet);
  void restart_timeout();
  AVIOInterruptCB interrupt_callback();
  bool interrupted();
  std::unexpected<Error> network_failure(int status);

  std::stop_token stop_;
  std::optional<Duration> timeout_;
  MonoTime deadline_ = MonoTime::max();
  MonoTime last_poll_ = mono_now();
  std::unique_ptr<CertificateCheck> certificate_check_;  ///< Null for a file.
  int stream_ = -1;
  int sound_stream_ = -1;
  InputHandle input_;
};

}  // namespace watchword::media
