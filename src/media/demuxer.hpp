#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>

#include "base/certificate_check.hpp"
#include "base/error.hpp"
#include "base/time.hpp"
#include "media/ffmpeg.hpp"
#include "media/pipe_bytes.hpp"
#include "media/web_requests.hpp"

namespace watchword::media {

/// A Trust that pins nothing: it takes only what an authority of the system's has signed.
Result<> trust_authorities(const Certificate& shown);

/// Private to this module: the packets of one file, pipe or connection, as they are, timed in microseconds.
class Demuxer {
 public:
  static Result<std::unique_ptr<Demuxer>> open_file(const std::filesystem::path& file);

  /// A source that declares no video gives its sound, whichever is wanted.
  enum class Wanted { video, both, sound };

  /// Every wait ends soon after `stop`, or once nothing wanted has come for `timeout`. Sound that comes in bursts gets
  /// longer.
  static Result<std::unique_ptr<Demuxer>> open_url(const std::string& url, Trust trust, Duration timeout, Wanted wanted,
                                                   std::stop_token stop);

  /// For its sound. `head` was already read from it.
  static Result<std::unique_ptr<Demuxer>> open_pipe(int descriptor, std::string head, std::stop_token stop);

  ~Demuxer();

  using TakeSound = std::function<void(PacketHandle, const AVCodecParameters&)>;

  /// Null at the end. The packets of the first sound stream that it passes go to `take_sound`.
  Result<PacketHandle> read(const TakeSound& take_sound = {});

  /// Known after read() has given a packet.
  ParametersHandle parameters() const { return parameters_of(*input_->streams[stream_]); }

  /// In place of read(): the packets of the first sound stream. Null at the natural end.
  Result<PacketHandle> read_sound();

  /// Known after read_sound() has given a packet.
  const AVCodecParameters& sound_parameters() const { return *input_->streams[sound_stream_]->codecpar; }

  /// Of any stream that read_sound() has passed.
  std::optional<Duration> first_timestamp() const { return first_timestamp_; }

  /// It declares sound and no video.
  bool is_sound_only() const;

  /// Over HTTP, sound that is live may still come seconds at a time.
  bool comes_in_bursts() const { return requests_ != nullptr; }

  /// It states a length or a size.
  bool is_recording() const;

  /// It is called several times a second from within a read.
  void while_waiting(std::function<void()> call) { while_waiting_ = std::move(call); }

  std::optional<Duration> duration() const;

  /// False for MJPEG over HTTP and for bare sound, whose timestamps FFmpeg makes up.
  bool has_timestamps() const;

  /// True for containers, such as MPEG-TS, whose clock may jump.
  bool clock_may_jump() const { return (input_->iformat->flags & AVFMT_TS_DISCONT) != 0; }

 private:
  int negotiate(const std::string& url);
  int connect(const std::string& url, Wanted asked, bool udp_only);
  Result<> check_streams();
  bool declares_video() const;
  bool is_format(const char* names) const;
  Result<PacketHandle> end_of_sound(int status);
  Duration patience() const;
  int open(const std::string& address, Options options);
  int read_frame(AVPacket& packet);
  void restart_timeout();
  AVIOInterruptCB interrupt_callback();
  bool interrupted();
  std::unexpected<Error> network_failure(int status);

  std::stop_token stop_;
  std::optional<Duration> timeout_;
  Wanted wanted_ = Wanted::video;
  bool is_listening_ = false;  ///< Sound is what it waits for.
  bool is_closing_ = false;
  MonoTime waiting_since_ = mono_now();
  std::function<void()> while_waiting_;
  MonoTime last_poll_ = mono_now();
  std::unique_ptr<CertificateCheck> certificate_check_;  ///< Null for a file.
  std::unique_ptr<WebRequests> requests_;                ///< Null unless it is HTTP.
  std::unique_ptr<PipeBytes> pipe_;
  std::optional<Duration> first_timestamp_;
  int stream_ = -1;
  int sound_stream_ = -1;
  InputHandle input_;
};

}  // namespace watchword::media
