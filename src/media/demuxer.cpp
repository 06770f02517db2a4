#include "media/demuxer.hpp"

#include "media/rtsp_login.hpp"

namespace watchword::media {
namespace {

bool is_video(const AVStream& stream) {
  return stream.codecpar->codec_type == AVMEDIA_TYPE_VIDEO && (stream.disposition & AV_DISPOSITION_ATTACHED_PIC) == 0;
}

bool is_refused_request(int status) {
  return std::ranges::contains(
      std::array{AVERROR_INVALIDDATA, AVERROR(EPROTONOSUPPORT), AVERROR_HTTP_BAD_REQUEST, AVERROR_HTTP_FORBIDDEN,
                 AVERROR_HTTP_NOT_FOUND, AVERROR_HTTP_OTHER_4XX, AVERROR_HTTP_SERVER_ERROR},
      status);
}

}  // namespace

Result<std::unique_ptr<Demuxer>> Demuxer::open_file(const std::filesystem::path& file) {
  auto demuxer = std::make_unique<Demuxer>();
  int status = demuxer->open("file:" + file.string(), {{"protocol_whitelist", "file"}, {"pattern_type", "none"}});
  if (status >= 0) status = find_stream_info(*demuxer->input_);
  if (status == AVERROR_INVALIDDATA || status == AVERROR_EOF) {
    return fail(Fault::invalid, "not a video or picture, or damaged or cut off");
  }
  if (status < 0) return fail(Fault::invalid, "{}", describe_status(status));

  demuxer->stream_ = av_find_best_stream(demuxer->input_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  if (demuxer->stream_ < 0 || !is_video(*demuxer->input_->streams[demuxer->stream_])) {
    return fail(Fault::invalid, "it holds no video");
  }
  return demuxer;
}

Result<std::unique_ptr<Demuxer>> Demuxer::open_url(const std::string& url, Trust trust, Duration timeout,
                                                   bool with_sound, std::stop_token stop) {
  auto demuxer = std::make_unique<Demuxer>();
  demuxer->stop_ = std::move(stop);
  demuxer->timeout_ = timeout;
  demuxer->certificate_check_ = std::make_unique<CertificateCheck>(*parse_url(url), std::move(trust));
  const CertificateCheck::Scope checked(demuxer->certificate_check_.get());
  int status = demuxer->connect(url, with_sound, false);
  // A camera that fails to set up its sound must still give its pictures.
  const bool is_rtsp = url.starts_with("rtsp");
  if (is_rtsp && with_sound && is_refused_request(status)) status = demuxer->connect(url, false, false);
  // FFmpeg turns to UDP when TCP is refused, but not when the camera answers as if it had been asked for UDP.
  if (url.starts_with("rtsp:") && status == AVERROR_INVALIDDATA && demuxer->connect(url, with_sound, true) >= 0)
    status = 0;
  if (const auto digest =
          status == AVERROR_HTTP_UNAUTHORIZED ? unusable_digest(url, demuxer->interrupt_callback()) : std::nullopt) {
    return fail(Fault::unavailable,
                "login refused (401): the camera asks for a {} digest, which FFmpeg cannot give; set its RTSP login to "
                "MD5 digest alone",
                *digest);
  }
  if (status < 0) return demuxer->network_failure(status);
  demuxer->restart_timeout();
  return demuxer;
}

Demuxer::~Demuxer() {
  // Time enough to say TEARDOWN, since cameras have few sessions to give.
  stop_ = {};
  last_poll_ = mono_now();
  deadline_ = last_poll_ + std::chrono::milliseconds(100);
}

int Demuxer::connect(const std::string& url, bool with_sound, bool udp_only) {
  // The stream is not probed: that takes seconds, and its first keyframe tells all that is needed.
  return open(url, {{"protocol_whitelist", "rtp,srtp,udp,tcp,tls,http,https"},
                    {"format_whitelist", "rtsp,mpjpeg,mjpeg,flv,live_flv,mpegts"},
                    {"allowed_media_types", with_sound ? "video+audio" : "video"},
                    {"rtsp_transport", udp_only ? "udp" : "0"},
                    {"rtsp_flags", "prefer_tcp"},
                    {"buffer_size", "4194304"},  // A keyframe over UDP comes in one burst.
                    {"tls_verify", "1"},
                    {"http_proxy", ""},  // The proxy variables are for downloads.
                    {"user_agent", "Watchword"}});
}

int Demuxer::open(const std::string& address, Options options) {
  restart_timeout();
  AVFormatContext* context = avformat_alloc_context();
  if (context == nullptr) throw std::bad_alloc();
  context->interrupt_callback = interrupt_callback();
  const int status = avformat_open_input(&context, address.c_str(), nullptr, options.get());
  input_.reset(context);
  return status;
}

int Demuxer::read_frame(AVPacket& packet) {
  // Over HTTP, FFmpeg connects again to seek.
  const CertificateCheck::Scope checked(certificate_check_.get());
  return av_read_frame(input_.get(), &packet);
}

Result<PacketHandle> Demuxer::read(const TakeSound& take_sound) {
  PacketHandle packet(av_packet_alloc());
  for (;; av_packet_unref(packet.get())) {
    const int status = interrupted() ? AVERROR_EXIT : read_frame(*packet);
    if (status == AVERROR(EAGAIN)) continue;
    if (status < 0 && timeout_) return network_failure(status);
    if (status == AVERROR_EOF) return nullptr;
    if (status < 0) return fail(Fault::invalid, "damaged: {}", describe_status(status));

    const AVStream& stream = *input_->streams[packet->stream_index];
    if (stream_ < 0 && is_video(stream)) stream_ = packet->stream_index;
    if (sound_stream_ < 0 && stream.codecpar->codec_type == AVMEDIA_TYPE_AUDIO) sound_stream_ = packet->stream_index;
    if (packet->size == 0) continue;
    av_packet_rescale_ts(packet.get(), stream.time_base, microsecond_base);
    if (packet->stream_index == sound_stream_ && take_sound) {
      take_sound(std::exchange(packet, PacketHandle(av_packet_alloc())), *stream.codecpar);
    }
    if (packet->size == 0 || packet->stream_index != stream_) continue;
    restart_timeout();
    return packet;
  }
}

std::optional<Duration> Demuxer::duration() const {
  return input_->duration > 0 ? std::optional(Duration(input_->duration)) : std::nullopt;
}

bool Demuxer::has_timestamps() const { return !std::string_view(input_->iformat->name).ends_with("jpeg"); }

void Demuxer::restart_timeout() {
  last_poll_ = mono_now();
  if (timeout_) deadline_ = last_poll_ + *timeout_;
}

AVIOInterruptCB Demuxer::interrupt_callback() {
  return {[](void* self) -> int { return static_cast<Demuxer*>(self)->interrupted(); }, this};
}

bool Demuxer::interrupted() {
  // FFmpeg asks every 100 ms while it waits, so a longer gap is this process's pause, and not the camera's silence.
  const MonoTime now = mono_now();
  const auto gap = now - std::exchange(last_poll_, now);
  if (timeout_ && input_ && gap > std::chrono::seconds(1)) deadline_ += gap;
  return stop_.stop_requested() || now > deadline_;
}

std::unexpected<Error> Demuxer::network_failure(int status) {
  if (stop_.stop_requested()) return fail(Fault::cancelled, "stopped");
  if (const auto& refusal = certificate_check_->refusal()) return std::unexpected(*refusal);
  if (interrupted()) {
    return fail(Fault::unavailable, "{} for {:g} s; check the address and the network",
                input_ ? "connected, but no video came" : "no answer", to_seconds(*timeout_));
  }
  switch (status) {
    case AVERROR_HTTP_UNAUTHORIZED:
      return fail(Fault::unavailable,
                  "login refused (401); check username and password. In a URL, write a password's % as %25");
    case AVERROR_HTTP_FORBIDDEN:
      return fail(Fault::unavailable, "access forbidden (403); check what this account may see");
    case AVERROR_HTTP_NOT_FOUND:
      return fail(Fault::unavailable, "no stream at this path (404); check the URL against the camera's manual");
    case AVERROR(ECONNREFUSED):
      return fail(Fault::unavailable, "connection refused; check the port, and that streaming is on in the camera");
    case AVERROR(EIO):
      return fail(Fault::unavailable, "cannot connect; check the host's name and the URL's scheme");
    case AVERROR_EOF:
    case AVERROR(ECONNRESET):
    case AVERROR(EPIPE):
      return fail(Fault::unavailable, "the camera closed the connection");
    case AVERROR_INVALIDDATA:
    case AVERROR(EINVAL):
      return fail(Fault::unavailable, "what answers is not a live video stream; check the URL");
    default:
      return fail(Fault::unavailable, "{}", describe_status(status));
  }
}

}  // namespace watchword::media
