#include "media/decoder.hpp"

#include <bit>

#include "media/hwaccel.hpp"
#include "media/picture.hpp"

namespace watchword::media {
namespace {

Result<FrameHandle> in_main_memory(FrameHandle picture) {
  if (picture->hw_frames_ctx == nullptr) return picture;
  FrameHandle copy(av_frame_alloc());
  int status = av_hwframe_transfer_data(copy.get(), picture.get(), 0);
  if (status >= 0) status = av_frame_copy_props(copy.get(), picture.get());
  if (status < 0) return fail(Fault::unavailable, "cannot get a picture from the GPU: {}", describe_status(status));
  return copy;
}

}  // namespace

struct Decoder::State {
  std::shared_ptr<const VideoFormat> format;
  CodecHandle codec;
  ScalerHandle scaler{sws_alloc_context()};

  Result<> open(const std::shared_ptr<const VideoFormat>& next) {
    if (auto fits = check_size(next->size); !fits) return fits;
    CodecHandle opened = make_codec_context(*next->parameters);
    opened->thread_count = 1;
    opened->hw_device_ctx = share_hwaccel();  // FFmpeg decodes in software what the hardware cannot.
    opened->max_pixels = max_pixels;
    opened->pkt_timebase = microsecond_base;
    opened->flags |= AV_CODEC_FLAG_COPY_OPAQUE;
    if (avcodec_open2(opened.get(), nullptr, nullptr) < 0) {
      return fail(Fault::invalid, "cannot decode its {} video; use H.264 or H.265", next->codec);
    }
    codec = std::move(opened);
    format = next;
    return {};
  }

  /// A null packet asks for the frames held back.
  Result<> send(const AVPacket* packet, Decoded& decoded) const {
    int status = avcodec_send_packet(codec.get(), packet);
    while (status >= 0) {
      FrameHandle picture(av_frame_alloc());
      status = avcodec_receive_frame(codec.get(), picture.get());
      if (status < 0) break;
      decoded.corrupt |= picture->decode_error_flags != 0 || (picture->flags & AV_FRAME_FLAG_CORRUPT) != 0;
      const MediaTime time{Duration(picture->best_effort_timestamp)};
      const auto arrival = std::bit_cast<MonoTime>(picture->opaque);
      // As in players, the container's word on the pixels' shape outranks the bitstream's.
      if (const AVRational shape = format->parameters->sample_aspect_ratio; shape.num > 0)
        picture->sample_aspect_ratio = shape;
      auto frame = in_main_memory(std::move(picture)).and_then([&](FrameHandle pixels) {
        return to_upright_frame(std::move(pixels), *scaler);
      });
      if (!frame) return std::unexpected(frame.error());
      frame->time = time;
      frame->arrival = arrival;
      decoded.frames.push_back(std::move(*frame));
    }
    decoded.corrupt |= status != AVERROR(EAGAIN) && status != AVERROR_EOF;
    return {};
  }
};

Result<> Decoder::check_size(Size size) {
  if (std::int64_t{size.width} * size.height <= max_pixels) return {};
  return fail(Fault::too_large, "its {}x{} picture is past the limit of {} megapixels", size.width, size.height,
              max_pixels / 1'000'000);
}

Decoder::Decoder() : state_(std::make_unique<State>()) {}

Decoder::~Decoder() = default;

Result<Decoded> Decoder::decode(const Packet& packet) {
  Result<Decoded> decoded;
  if (packet.format != state_->format) {
    decoded = drain();
    if (!decoded) return decoded;
    if (auto opened = state_->open(packet.format); !opened) return std::unexpected(opened.error());
  }
  const PacketHandle stamped(av_packet_clone(packet.data.get()));
  if (!stamped) throw std::bad_alloc();
  stamped->pts = packet.time.time_since_epoch().count();
  stamped->dts = packet.decode_time.time_since_epoch().count();
  stamped->opaque = std::bit_cast<void*>(packet.arrival);  // FFmpeg hands it on to the packet's own frame.
  return state_->send(stamped.get(), *decoded).transform([&] { return std::move(*decoded); });
}

Result<Decoded> Decoder::drain() {
  Decoded decoded;
  if (!state_->codec) return decoded;
  const Result<> sent = state_->send(nullptr, decoded);
  state_->codec.reset();
  state_->format.reset();
  return sent.transform([&] { return std::move(decoded); });
}

}  // namespace watchword::media
