#include "media/demuxer.hpp"

extern "C" {
#include <libavutil/avstring.h>
}

#include <algorithm>
#include <span>

#include "media/rtsp_login.hpp"

namespace watchword::media {
namespace {

constexpr const char* camera_formats = "rtsp,mpjpeg,mjpeg,flv,live_flv,mpegts";

/// None of these opens anything by itself.
constexpr const char* sound_formats =
    "aac,ac3,aiff,amr,asf,au,avi,caf,eac3,flac,flv,live_flv,loas,matroska,mov,mp3,mpeg,mpegts,ogg,w64,wav,wv";

/// Between two bursts of sound. FFmpeg may ask for a segment half its length late.
constexpr Duration radio_patience = std::chrono::seconds(15);
constexpr Duration playlist_patience = std::chrono::seconds(30);

bool is_sound(const AVStream& stream) { return stream.codecpar->codec_type == AVMEDIA_TYPE_AUDIO; }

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

Result<> trust_authorities(const Certificate& shown) {
  if (shown.vouched) return {};
  return fail(Fault::unavailable,
              "a certificate (SHA-256 {}) is not signed for its host by a known authority; SSL_CERT_FILE names others",
              shown.fingerprint);
}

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

Result<std::unique_ptr<Demuxer>> Demuxer::open_url(const std::string& url, Trust trust, Duration timeout, Wanted wanted,
                                                   std::stop_token stop) {
  auto demuxer = std::make_unique<Demuxer>();
  demuxer->stop_ = std::move(stop);
  demuxer->timeout_ = timeout;
  demuxer->wanted_ = wanted;
  demuxer->is_listening_ = wanted == Wanted::sound;
  const Url parts = *parse_url(url);
  if (parts.scheme.starts_with("http")) {
    demuxer->requests_ = std::make_unique<WebRequests>(parts);
    // Only a host that the user has named may be pinned.
    trust = [own = std::move(trust), requests = demuxer->requests_.get()](const Certificate& shown) {
      if (requests->is_elsewhere()) return trust_authorities(shown);
      return own ? own(shown) : Result<>();
    };
  }
  demuxer->certificate_check_ = std::make_unique<CertificateCheck>(parts, std::move(trust));
  const CertificateCheck::Scope checked(demuxer->certificate_check_.get());
  const int status = demuxer->negotiate(url);
  if (const auto digest =
          status == AVERROR_HTTP_UNAUTHORIZED ? unusable_digest(url, demuxer->interrupt_callback()) : std::nullopt) {
    return fail(Fault::unavailable,
                "login refused (401): the camera asks for a {} digest, which FFmpeg cannot give; set its RTSP login to "
                "MD5 digest alone",
                *digest);
  }
  if (status < 0) return demuxer->network_failure(status);
  if (demuxer->requests_ && !demuxer->is_recording()) demuxer->requests_->forget_losses();
  demuxer->restart_timeout();
  return demuxer->check_streams().transform([&] { return std::move(demuxer); });
}

Result<std::unique_ptr<Demuxer>> Demuxer::open_pipe(int descriptor, std::string head, std::stop_token stop) {
  auto demuxer = std::make_unique<Demuxer>();
  demuxer->stop_ = stop;
  demuxer->wanted_ = Wanted::sound;
  demuxer->pipe_ = std::make_unique<PipeBytes>(descriptor, std::move(head), std::move(stop));
  demuxer->pipe_->begin_header();
  const int status = demuxer->open("", {{"protocol_whitelist", "none"}, {"format_whitelist", sound_formats}});
  demuxer->pipe_->end_header();
  if (demuxer->stop_.stop_requested()) return fail(Fault::cancelled, "stopped");
  if (status < 0) {
    return fail(Fault::invalid,
                "it is not audio or video in a format that can be read from a pipe, or its start is damaged");
  }
  return demuxer->check_streams().transform([&] { return std::move(demuxer); });
}

Demuxer::~Demuxer() {
  // Time enough to say TEARDOWN, since cameras have few sessions to give.
  stop_ = {};
  while_waiting_ = {};
  is_closing_ = true;
  restart_timeout();
}

int Demuxer::negotiate(const std::string& url) {
  int status = connect(url, wanted_, false);
  if (requests_) return status;
  if (wanted_ == Wanted::both) {
    // A camera that fails to set up its sound must still give its pictures.
    if (is_refused_request(status)) status = connect(url, Wanted::video, false);
  } else if (status >= 0 ? input_->nb_streams == 0 : is_refused_request(status)) {
    // It may have only the kind of stream that was not asked for.
    if (connect(url, Wanted::both, false) >= 0 && (wanted_ == Wanted::sound || is_sound_only())) return 0;
    input_.reset();
    if (status >= 0) status = AVERROR_INVALIDDATA;
  }
  // FFmpeg turns to UDP when TCP is refused, but not when the camera answers as if it had been asked for UDP.
  if (url.starts_with("rtsp:") && status == AVERROR_INVALIDDATA && connect(url, wanted_, true) >= 0) return 0;
  return status;
}

Result<> Demuxer::check_streams() {
  const std::span streams(input_->streams, input_->nb_streams);
  if (wanted_ == Wanted::sound) {
    if (streams.empty() || !std::ranges::all_of(streams, [](const AVStream* each) { return is_video(*each); }))
      return {};
    return fail(Fault::invalid, "it has no audio track, so there is no sound to transcribe");
  }
  is_listening_ = is_sound_only();
  if (is_listening_ || is_format(camera_formats)) return {};
  if (is_format("hls"))
    return fail(Fault::unavailable, "HLS is taken only if it has no video; give the camera's RTSP address");
  return network_failure(AVERROR_INVALIDDATA);
}

bool Demuxer::declares_video() const {
  return std::ranges::any_of(std::span(input_->streams, input_->nb_streams),
                             [](const AVStream* each) { return is_video(*each); });
}

bool Demuxer::is_sound_only() const {
  return !declares_video() && std::ranges::any_of(std::span(input_->streams, input_->nb_streams),
                                                  [](const AVStream* each) { return is_sound(*each); });
}

bool Demuxer::is_format(const char* names) const { return av_match_list(input_->iformat->name, names, ',') != 0; }

bool Demuxer::is_recording() const {
  return duration() || (input_->pb != nullptr && !is_format("hls") && avio_size(input_->pb) > 0);
}

int Demuxer::connect(const std::string& url, Wanted asked, bool udp_only) {
  static constexpr std::array media_types{"video", "video+audio", "audio"};
  // The stream is not probed: that takes seconds, and its first keyframe tells all that is needed.
  return open(url, {{"protocol_whitelist", requests_ ? "tcp,tls,http,https,crypto" : "rtp,srtp,udp,tcp,tls,http,https"},
                    {"format_whitelist", formatted("{},{},hls,webvtt", camera_formats, sound_formats)},
                    {"allowed_media_types", media_types.at(std::to_underlying(asked))},
                    {"rtsp_transport", udp_only ? "udp" : "0"},
                    {"rtsp_flags", "prefer_tcp"},
                    {"buffer_size", "4194304"},  // A keyframe over UDP comes in one burst.
                    {"tls_verify", "1"},
                    {"http_proxy", ""},  // The proxy variables are for downloads.
                    {"live_start_index", "-2"},
                    {"seg_max_retry", std::to_string(WebRequests::attempts - 1)},
                    {"http_persistent", "0"},  // Each of a playlist's requests must pass the guard.
                    {"http_multiple", "0"},
                    {"http_seekable", "0"},
                    {"user_agent", "Watchword"}});
}

int Demuxer::open(const std::string& address, Options options) {
  input_.reset();
  restart_timeout();
  AVFormatContext* context = avformat_alloc_context();
  if (context == nullptr) throw std::bad_alloc();
  context->interrupt_callback = interrupt_callback();
  if (requests_) requests_->guard(*context);
  if (pipe_) {
    context->pb = pipe_->context();
    context->io_open = [](AVFormatContext*, AVIOContext**, const char*, int, AVDictionary**) { return AVERROR(EPERM); };
  }
  // The first packets are held back while they are searched for other formats.
  if (wanted_ == Wanted::sound) context->max_probe_packets = 4;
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

Result<PacketHandle> Demuxer::read_sound() {
  restart_timeout();
  PacketHandle packet(av_packet_alloc());
  for (;; av_packet_unref(packet.get())) {
    const int status = interrupted() ? AVERROR_EXIT : read_frame(*packet);
    if (status == AVERROR(EAGAIN)) continue;
    if (status < 0) return end_of_sound(status);

    const AVStream& stream = *input_->streams[packet->stream_index];
    if (wanted_ != Wanted::sound && is_video(stream)) return fail(Fault::unavailable, "it has begun to send video");
    av_packet_rescale_ts(packet.get(), stream.time_base, microsecond_base);
    if (!first_timestamp_) first_timestamp_ = timestamp_of(packet->pts);
    if (sound_stream_ < 0 && is_sound(stream)) {
      sound_stream_ = packet->stream_index;
      // A playlist's other variants are then not fetched.
      for (AVStream* each : std::span(input_->streams, input_->nb_streams)) {
        if (each != &stream) each->discard = AVDISCARD_ALL;
      }
    }
    if (packet->stream_index == sound_stream_ && packet->size > 0) return packet;
  }
}

/// FFmpeg calls most failures to read the end of the file.
Result<PacketHandle> Demuxer::end_of_sound(int status) {
  if (pipe_) {
    if (status == AVERROR_EOF && input_->pb->error >= 0) return nullptr;
    if (is_format("mp4"))
      return fail(Fault::invalid, "this MP4 is cut off, or has its index at the end, which a pipe cannot go back from");
    return fail(Fault::invalid, "it cannot be read on: {}",
                describe_status(status == AVERROR_EOF ? input_->pb->error : status));
  }
  if (interrupted()) return network_failure(status);
  if (!requests_) return status == AVERROR_EOF && is_recording() ? Result<PacketHandle>() : network_failure(status);
  if (requests_->failure()) return network_failure(status);
  if (breakage_of(*input_->pb) < 0 || is_radio(*input_->pb))
    return fail(Fault::unavailable, "the connection was closed in the middle of the sound");
  if (status == AVERROR_EOF || status == input_->pb->error) return nullptr;
  if (is_format("mp4") && input_->pb->seekable == 0)
    return fail(Fault::invalid, "this MP4 has its index at the end, and its server cannot go back; download it first");
  return fail(Fault::invalid, "it cannot be read on: {}", describe_status(status));
}

std::optional<Duration> Demuxer::duration() const {
  return input_->duration > 0 ? std::optional(Duration(input_->duration)) : std::nullopt;
}

bool Demuxer::has_timestamps() const { return !is_format("mpjpeg,mjpeg,aac,ac3,eac3,loas,mp3"); }

void Demuxer::restart_timeout() { waiting_since_ = last_poll_ = mono_now(); }

Duration Demuxer::patience() const {
  if (is_closing_) return std::chrono::milliseconds(100);
  if (requests_ && requests_->is_playlist()) return playlist_patience;
  return requests_ && (is_listening_ || requests_->is_sound()) ? radio_patience : *timeout_;
}

AVIOInterruptCB Demuxer::interrupt_callback() {
  return {[](void* self) -> int { return static_cast<Demuxer*>(self)->interrupted(); }, this};
}

bool Demuxer::interrupted() {
  // FFmpeg asks every 100 ms while it waits, so a longer gap is this process's pause, and not the camera's silence.
  const MonoTime now = mono_now();
  const auto gap = now - std::exchange(last_poll_, now);
  if (timeout_ && input_ && gap > std::chrono::seconds(1)) waiting_since_ += gap;
  if (while_waiting_) while_waiting_();
  // FFmpeg would go on to a playlist's next segment. While it opens, one may be missing, as a live list begins with
  // gaps.
  if (requests_ && (requests_->refusal() || certificate_check_->refusal() || requests_->losses() > (input_ ? 0 : 1)))
    return true;
  return stop_.stop_requested() || (timeout_ && now - waiting_since_ > patience());
}

std::unexpected<Error> Demuxer::network_failure(int status) {
  if (stop_.stop_requested()) return fail(Fault::cancelled, "stopped");
  if (const auto& refusal = certificate_check_->refusal()) return std::unexpected(*refusal);
  if (requests_ && requests_->refusal()) return std::unexpected(*requests_->refusal());
  if (const auto failure = requests_ ? requests_->failure() : std::nullopt) return std::unexpected(*failure);
  if (interrupted()) {
    const std::string silence = formatted("connected, but no {} came", is_listening_ ? "sound" : "video");
    return fail(Fault::unavailable, "{} for {:g} s; check the address and the network", input_ ? silence : "no answer",
                to_seconds(patience()));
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
      return fail(Fault::unavailable, "what answers is not a stream of video or sound that can be read; check the URL");
    default:
      return fail(Fault::unavailable, "{}", describe_status(status));
  }
}

}  // namespace watchword::media
