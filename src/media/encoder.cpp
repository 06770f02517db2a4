#include "media/encoder.hpp"

#include "media/convert.hpp"
#include "media/picture.hpp"

namespace watchword::media {
namespace {

/// Rate control counts frames, so that a gap in the footage earns no bytes. Their real times pass it by.
constexpr int nominal_rate = 25;

void limit_rate(AVCodecContext& codec, const std::optional<Encoder::Budget>& budget) {
  constexpr std::int64_t least_bits = 8'000;
  constexpr std::int64_t most_bits = 1'000'000'000;
  std::int64_t buffer = std::int64_t{4} * codec.width * codec.height;
  std::int64_t rate = buffer;
  if (budget) {
    // A stream takes at most what its buffer starts with, and what flows in while it lasts.
    const auto bits = static_cast<std::int64_t>(8 * budget->bytes);
    buffer = bits * 6 / 10;
    rate = bits * 35 / 100 * nominal_rate / static_cast<std::int64_t>(std::max<std::size_t>(budget->frames, 1));
  }
  codec.rc_max_rate = std::clamp(rate, least_bits, most_bits);
  codec.rc_initial_buffer_occupancy = codec.rc_buffer_size =
      static_cast<int>(std::clamp(buffer, least_bits, most_bits));
}

std::unexpected<Error> encoding_failure(int status) {
  return fail(Fault::internal, "cannot encode the video: {}", describe_status(status));
}

}  // namespace

struct Encoder::State {
  CodecHandle codec{avcodec_alloc_context3(avcodec_find_encoder_by_name("libx264"))};
  std::int64_t frames = 0;
};

PictureFormat PictureFormat::of(const Frame& frame, Size limit) {
  const Size size = fit_within(frame.size(), limit);
  return {{size.width + size.width % 2, size.height + size.height % 2}, frame.full_range, frame.bt709};
}

Result<Encoder> Encoder::open(const PictureFormat& pictures, std::optional<Budget> budget) {
  Encoder encoder;
  encoder.pictures_ = pictures;
  encoder.state_ = std::make_shared<State>();
  AVCodecContext& codec = *encoder.state_->codec;
  codec.width = pictures.size.width;
  codec.height = pictures.size.height;
  codec.pix_fmt = AV_PIX_FMT_YUV420P;
  codec.color_range = pictures.full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  codec.colorspace = pictures.bt709 ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M;
  codec.time_base = {1, nominal_rate};
  codec.thread_count = 1;
  codec.flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  limit_rate(codec, budget);
  Options options{{"preset", "superfast"},
                  {"tune", "zerolatency"},
                  {"crf", "22"},
                  {"x264-params", "annexb=0:stitchable=1:cpu-independent=1:keyint=infinite:scenecut=0"}};
  ParametersHandle parameters(avcodec_parameters_alloc());
  int status = avcodec_open2(&codec, nullptr, options.get());
  if (status >= 0) status = avcodec_parameters_from_context(parameters.get(), &codec);
  if (status < 0) return encoding_failure(status);
  encoder.format_ = std::make_shared<VideoFormat>(
      VideoFormat{"h264", codec_string_of(*parameters), pictures.size, std::move(parameters)});
  return encoder;
}

Result<Packet> Encoder::encode(const Frame& frame, bool keyframe) {
  const Frame fitted = scaled_frame(frame, pictures_.size);
  const FrameHandle picture = borrow_picture(fitted);
  picture->pts = state_->frames++;
  picture->pict_type = keyframe ? AV_PICTURE_TYPE_I : AV_PICTURE_TYPE_NONE;
  PacketHandle data(av_packet_alloc());
  int status = avcodec_send_frame(state_->codec.get(), picture.get());
  if (status >= 0) status = avcodec_receive_packet(state_->codec.get(), data.get());
  if (status < 0) return encoding_failure(status);
  av_packet_free_side_data(data.get());
  const auto bytes = static_cast<std::size_t>(data->size);
  const bool is_key = (data->flags & AV_PKT_FLAG_KEY) != 0;
  return Packet{std::move(data), format_, bytes, is_key, frame.time, frame.time, frame.arrival};
}

}  // namespace watchword::media
