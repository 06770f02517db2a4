#include "media/fragment.hpp"

#include "media/ffmpeg.hpp"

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

  int write_header(const VideoFormat& format, int first_fragment) {
    AVStream* stream = avformat_new_stream(context_, nullptr);
    if (stream == nullptr || avcodec_parameters_copy(stream->codecpar, format.parameters.get()) < 0) {
      throw std::bad_alloc();
    }
    stream->time_base = {1, 90'000};
    // With these, a fragment keeps its packets' times although this muxer has seen none before it.
    Options options{{"movflags", "frag_custom+empty_moov+default_base_moof+frag_discont"},
                    {"use_editlist", "0"},
                    {"avoid_negative_ts", "disabled"},
                    {"fragment_index", std::to_string(first_fragment)}};
    return avformat_write_header(context_, options.get());
  }

  int write(const Packet& packet, MediaTime origin, MediaTime next) {
    const PacketHandle copy(av_packet_clone(packet.data.get()));
    if (!copy) throw std::bad_alloc();
    const auto ticks = [&](MediaTime time) {
      return av_rescale_q((time - origin).count(), microsecond_base, context_->streams[0]->time_base);
    };
    copy->stream_index = 0;
    copy->pts = ticks(packet.time);
    copy->dts = ticks(packet.decode_time);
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
  AVFormatContext* context_ = nullptr;
};

std::unexpected<Error> mux_failure(int status) {
  return fail(Fault::internal, "cannot put this video in MP4: {}", describe_status(status));
}

}  // namespace

Result<std::string> mux_header(const VideoFormat& format) {
  MemoryMuxer muxer;
  if (const int status = muxer.write_header(format, 1); status < 0) return mux_failure(status);
  return std::string(muxer.written());
}

Result<std::string> mux_fragment(std::span<const Packet> packets, MediaTime origin, MediaTime end, int number) {
  MemoryMuxer muxer;
  int status = muxer.write_header(*packets.front().format, number);
  const std::size_t header_size = muxer.written().size();
  for (std::size_t index = 0; index < packets.size() && status >= 0; ++index) {
    status = muxer.write(packets[index], origin, index + 1 < packets.size() ? packets[index + 1].decode_time : end);
  }
  if (status >= 0) status = muxer.end_fragment();
  if (status < 0) return mux_failure(status);
  return std::string(muxer.written().substr(header_size));
}

}  // namespace watchword::media
