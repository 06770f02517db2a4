#include "media/stream_muxer.hpp"

#include "base/text.hpp"
#include "media/ffmpeg.hpp"
#include "media/sound.hpp"

namespace watchword::media {

struct StreamMuxer::State {
  static constexpr std::chrono::seconds patience{5};

  State(const char* container, const std::string& url, const Packet& keyframe)
      : origin(keyframe.decode_time - std::chrono::seconds(1)) {
    avformat_alloc_output_context2(&context, nullptr, container, url.c_str());
    if (context == nullptr) throw std::bad_alloc();
    context->interrupt_callback = {[](void* self) {
                                     const auto& state = *static_cast<const State*>(self);
                                     return static_cast<int>(state.stop.stop_requested() || mono_now() > state.due);
                                   },
                                   this};
    add_stream(*keyframe.format->parameters);
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {
    due = mono_now() + patience;
    if (started) av_write_trailer(context);
    if (context->pb != nullptr) av_freep(static_cast<void*>(&context->pb->buffer));
    avio_context_free(&context->pb);
    avformat_free_context(context);
  }

  void add_stream(const AVCodecParameters& parameters) const {
    AVStream* stream = avformat_new_stream(context, nullptr);
    if (stream == nullptr || avcodec_parameters_copy(stream->codecpar, &parameters) < 0) throw std::bad_alloc();
    stream->codecpar->codec_tag = 0;
  }

  void add_sound(const SoundFormat& format, bool copied) {
    if (!copied) converter.emplace();
    add_stream(*(converter ? *converter->format() : format).parameters);
  }

  void write_to_memory() {
    constexpr int buffer_bytes = 188 * 64;
    const auto keep = [](void* self, const std::uint8_t* data, int size) {
      static_cast<State*>(self)->bytes.append(reinterpret_cast<const char*>(data), size);
      return size;
    };
    auto* const buffer = static_cast<std::uint8_t*>(av_malloc(buffer_bytes));
    context->pb =
        buffer == nullptr ? nullptr : avio_alloc_context(buffer, buffer_bytes, 1, this, nullptr, keep, nullptr);
    if (context->pb == nullptr) throw std::bad_alloc();
  }

  Result<> start(Options& options) {
    due = mono_now() + patience;
    const int status = avformat_write_header(context, options.get());
    started = status >= 0;
    return outcome(status);
  }

  int write(int track, const AVPacket& data, MediaTime shown, MediaTime decoded) {
    const PacketHandle copy(av_packet_clone(&data));
    if (!copy) throw std::bad_alloc();
    const auto ticks = [&](MediaTime time) {
      return av_rescale_q((time - origin).count(), microsecond_base, context->streams[track]->time_base);
    };
    copy->stream_index = track;
    copy->dts = last_ticks.at(track) = std::max(ticks(decoded), last_ticks.at(track) + 1);
    copy->pts = std::max(ticks(shown), copy->dts);
    copy->duration = 0;
    due = mono_now() + patience;
    return av_write_frame(context, copy.get());
  }

  Result<> outcome(int status) const {
    if (status >= 0) return {};
    return fail(Fault::unavailable, "{}", mono_now() > due ? "it does not answer" : describe_status(status));
  }

  AVFormatContext* context = nullptr;
  const MediaTime origin;  ///< Before the first picture, since sound may be a little behind it.
  std::array<std::int64_t, 2> last_ticks{};
  std::optional<AacConverter> converter;
  std::stop_token stop;
  MonoTime due;
  bool started = false;
  std::string bytes;
};

Result<StreamMuxer> StreamMuxer::to_mpeg_ts(const Packet& keyframe, const std::shared_ptr<const SoundFormat>& sound) {
  auto state = std::make_unique<State>("mpegts", "", keyframe);
  if (sound) state->add_sound(*sound, sound->codec == "aac");
  state->write_to_memory();
  Options options{{"pes_payload_size", "0"}};  // Sound is not held back.
  return state->start(options).transform([&] { return StreamMuxer(std::move(state)); });
}

Result<StreamMuxer> StreamMuxer::to_rtsp(const std::string& url, const Packet& keyframe,
                                         const std::shared_ptr<const SoundFormat>& sound, std::stop_token stop) {
  auto state = std::make_unique<State>("rtsp", url, keyframe);
  state->stop = std::move(stop);
  // WebRTC carries G.711, and not AAC.
  if (sound) state->add_sound(*sound, sound->fits_mp4 || is_among(sound->codec, {"pcm_alaw", "pcm_mulaw"}));
  Options options{{"rtsp_transport", "tcp"}};
  return state->start(options).transform([&] { return StreamMuxer(std::move(state)); });
}

StreamMuxer::StreamMuxer(std::unique_ptr<State> state) : state_(std::move(state)) {}
StreamMuxer::StreamMuxer(StreamMuxer&&) noexcept = default;
StreamMuxer& StreamMuxer::operator=(StreamMuxer&&) noexcept = default;
StreamMuxer::~StreamMuxer() = default;

Result<> StreamMuxer::write(const Packet& packet) {
  return state_->outcome(state_->write(0, *packet.data, packet.time, packet.decode_time));
}

// Damaged sound must not end the picture, and a broken connection fails the next picture too.
Result<> StreamMuxer::write(const SoundPacket& packet) {
  if (state_->context->nb_streams < 2) return {};
  std::vector<SoundPacket> packets;
  if (state_->converter) {
    std::ignore = state_->converter->convert(packet, packets);
  } else {
    packets.push_back(packet);
  }
  for (const SoundPacket& each : packets) {
    const int status = each.time < state_->origin ? 0 : state_->write(1, *each.data, each.time, each.time);
    if (status == AVERROR_EXIT) return state_->outcome(status);
  }
  return {};
}

std::string StreamMuxer::take_bytes() {
  avio_flush(state_->context->pb);
  return std::exchange(state_->bytes, {});
}

}  // namespace watchword::media
