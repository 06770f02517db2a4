#include "media/sampler.hpp"

#include "media/decoder.hpp"
#include "media/picture.hpp"

namespace watchword::media {

struct Sampler::State {
  CodecHandle codec;
  ScalerHandle scaler{sws_alloc_context()};
  FrameHandle canvas;  // What the packet in hand is being drawn on.

  /// Not from the decoder's pool, which would keep for ever the most pictures that were in use at once.
  static int allocate(AVCodecContext& context, AVFrame& picture) {
    const Size size{picture.width, picture.height};
    avcodec_align_dimensions(&context, &picture.width, &picture.height);
    const int status = av_frame_get_buffer(&picture, 0);
    picture.width = size.width;
    picture.height = size.height;
    // What a damaged packet leaves undrawn must not be another camera's picture.
    if (status >= 0) std::fill_n(picture.buf[0]->data, picture.buf[0]->size, 0);
    return status;
  }

  /// A decoder that reorders gives a picture several packets late, so its memory is taken as it is handed out. The
  /// stand-ins for missing pictures get theirs before it in H.264, and after it in H.265.
  static int hand_out(AVCodecContext* context, AVFrame* picture, int /*flags*/) {
    State& state = *static_cast<State*>(context->opaque);
    const int status = allocate(*context, *picture);
    if (status >= 0 && (!state.canvas || context->codec_id != AV_CODEC_ID_HEVC))
      state.canvas.reset(av_frame_clone(picture));
    return status;
  }

  Result<> open(const VideoFormat& format) {
    CodecHandle opened = make_codec_context(*format.parameters);
    opened->thread_count = 1;
    opened->max_pixels = Decoder::max_pixels;
    opened->opaque = this;
    opened->get_buffer2 = hand_out;
    opened->flags |= AV_CODEC_FLAG_OUTPUT_CORRUPT;
    opened->flags2 |= AV_CODEC_FLAG2_SHOW_ALL;
    if (avcodec_open2(opened.get(), nullptr, nullptr) < 0)
      return fail(Fault::invalid, "cannot decode its {} video", format.codec);
    codec = std::move(opened);
    return {};
  }

  /// Null if the packet gave no picture.
  FrameHandle draw(const Packet& packet) {
    const PacketHandle stamped(av_packet_clone(packet.data.get()));
    if (!stamped) throw std::bad_alloc();
    stamped->pts = stamped->dts = packet.time.time_since_epoch().count();
    codec->skip_loop_filter = packet.keyframe ? AVDISCARD_DEFAULT : AVDISCARD_ALL;
    canvas.reset();
    if (avcodec_send_packet(codec.get(), stamped.get()) < 0) return nullptr;
    FrameHandle own;
    for (FrameHandle given(av_frame_alloc()); avcodec_receive_frame(codec.get(), given.get()) >= 0;) {
      if (given->pts == stamped->pts) own = std::exchange(given, FrameHandle(av_frame_alloc()));
    }
    FrameHandle drawn = std::move(canvas);
    if (own || !drawn) return own;
    drawn->width = codec->width;
    drawn->height = codec->height;
    return drawn;
  }
};

bool Sampler::takes(const VideoFormat& format) {
  return format.codec == "h264" || format.codec == "hevc" || format.codec == "mjpeg";
}

Sampler::Sampler() : state_(std::make_unique<State>()) {}

Sampler::~Sampler() = default;

Result<Frame> Sampler::decode(const Packet& packet) {
  if (!state_->codec) {
    if (const Result<> opened = state_->open(*packet.format); !opened) return std::unexpected(opened.error());
  }
  FrameHandle picture = state_->draw(packet);
  if (!picture) return fail(Fault::invalid, "a packet gave no picture");
  // A stream that refreshes its picture in stripes calls some predicted pictures keyframes.
  if (packet.keyframe && (picture->decode_error_flags != 0 || picture->pict_type == AV_PICTURE_TYPE_P))
    return fail(Fault::invalid, "a keyframe is not whole");
  if (const AVRational shape = packet.format->parameters->sample_aspect_ratio; shape.num > 0)
    picture->sample_aspect_ratio = shape;
  return to_upright_frame(std::move(picture), *state_->scaler).transform([&](Frame frame) {
    frame.time = packet.time;
    frame.arrival = packet.arrival;
    return frame;
  });
}

}  // namespace watchword::media
