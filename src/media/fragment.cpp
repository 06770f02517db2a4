#include "media/fragment.hpp"

#include "media/display.hpp"
#include "media/sound.hpp"

namespace watchword::media {
namespace {

/// Writes MP4 into memory.
class MemoryMuxer {
 public:
  MemoryMuxer() {
    avformat_alloc_output_context2(&context_, nullptr, "mp4", nullptr);
    if (context_ == nullptr || avio_open_dyn_buf(&context_->pb) < 0) throw std::bad_alloc();
  }
  MemoryMuxer(const MemoryMuxer&) = delete;
  MemoryMuxer& operator=(const MemoryMuxer&) = delete;
  ~MemoryMuxer() {
    std::uint8_t* bytes = nullptr;
    avio_close_dyn_buf(context_->pb, &bytes);
    av_free(bytes);
    avformat_free_context(context_);
  }

  int write_header(const Tracks& tracks, int first_fragment) {
    add_stream(*tracks.video->parameters, 90'000);
    if (tracks.sound) add_stream(*tracks.sound->parameters, tracks.sound->parameters->sample_rate);
    // With these, a fragment keeps its packets' times although this muxer has seen none before it.
    Options options{{"movflags", "frag_custom+empty_moov+default_base_moof+frag_discont"},
                    {"use_editlist", "0"},
                    {"avoid_negative_ts", "disabled"},
                    {"fragment_index", std::to_string(first_fragment)}};
    return avformat_write_header(context_, options.get());
  }

  /// The times count from the origin. `next` is when the packet that follows is decoded.
  int write(int track, const AVPacket& data, Duration shown, Duration decoded, Duration next) {
    const PacketHandle copy(av_packet_clone(&data));
    if (!copy) throw std::bad_alloc();
    const auto ticks = [&](Duration time) {
      return av_rescale_q(time.count(), microsecond_base, context_->streams[track]->time_base);
    };
    copy->stream_index = track;
    copy->pts = ticks(shown);
    copy->dts = ticks(decoded);
    copy->duration = ticks(next) - copy->dts;
    return av_write_frame(context_, copy.get());
  }

  int end_fragment() { return av_write_frame(context_, nullptr); }

  std::string_view written() const {
    std::uint8_t* bytes = nullptr;
    const int size = avio_get_dyn_buf(context_->pb, &bytes);
    return {reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size)};
  }

 private:
  void add_stream(const AVCodecParameters& parameters, int ticks_per_second) {
    AVStream* stream = avformat_new_stream(context_, nullptr);
    if (stream == nullptr || avcodec_parameters_copy(stream->codecpar, &parameters) < 0) throw std::bad_alloc();
    if (parameters.codec_id != AV_CODEC_ID_HEVC) stream->codecpar->codec_tag = 0;  // Another container's.
    stream->sample_aspect_ratio = parameters.sample_aspect_ratio;
    stream->time_base = {1, ticks_per_second};
  }

  AVFormatContext* context_ = nullptr;
};

std::unexpected<Error> mux_failure(int status) {
  return fail(Fault::internal, "cannot put this video in MP4: {}", describe_status(status));
}

}  // namespace

Result<std::shared_ptr<const VideoFormat>> sized_format(const Packet& keyframe) {
  if (keyframe.format->size.width > 0) return keyframe.format;
  ParametersHandle parameters = copy_parameters(*keyframe.format->parameters);
  measure_picture(*parameters, *keyframe.data);
  if (parameters->width <= 0) return mux_failure(AVERROR_INVALIDDATA);
  return make_format(std::move(parameters));
}

Result<std::string> mux_header(const Tracks& tracks) {
  MemoryMuxer muxer;
  if (const int status = muxer.write_header(tracks, 1); status < 0) return mux_failure(status);
  return std::string(muxer.written());
}

Result<std::string> mux_fragment(const Tracks& tracks, std::span<const Packet> video,
                                 std::span<const SoundPacket> sound, MediaTime origin, MediaTime end, int number) {
  MemoryMuxer muxer;
  int status = muxer.write_header(tracks, number);
  const std::size_t header_size = muxer.written().size();
  for (std::size_t index = 0; index < video.size() && status >= 0; ++index) {
    const Packet& packet = video[index];
    const MediaTime next = index + 1 < video.size() ? video[index + 1].decode_time : end;
    status = muxer.write(0, *packet.data, packet.time - origin, packet.decode_time - origin, next - origin);
  }
  for (std::size_t index = 0; index < sound.size() && status >= 0; ++index) {
    const Duration time = sound[index].time - origin;
    // The muxer refuses a packet that it takes for ADTS, which must not cost the pictures.
    muxer.write(1, *sound[index].data, time, time,
                index + 1 < sound.size() ? sound[index + 1].time - origin : time + aac_frame_length(*tracks.sound));
  }
  if (status >= 0) status = muxer.end_fragment();
  if (status < 0) return mux_failure(status);
  return std::string(muxer.written().substr(header_size));
}

}  // namespace watchword::media
