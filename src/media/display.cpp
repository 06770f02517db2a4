#include "media/display.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "media/decoder.hpp"

namespace watchword::media {
namespace {

using DisplayMatrix = std::array<std::int32_t, 9>;

Orientation read_matrix(const std::uint8_t* bytes) {
  const auto* matrix = reinterpret_cast<const std::int32_t*>(bytes);
  if (std::llabs(matrix[0]) >= std::llabs(matrix[1])) return {false, matrix[0] < 0, matrix[4] < 0};
  return {true, matrix[3] < 0, matrix[1] < 0};
}

DisplayMatrix matrix_of(Orientation orientation) {
  constexpr std::int32_t one = 1 << 16;
  const std::int32_t x = orientation.flip_x ? -one : one;
  const std::int32_t y = orientation.flip_y ? -one : one;
  if (orientation.transpose) return {0, y, 0, x, 0, 0, 0, 0, 1 << 30};
  return {x, 0, 0, 0, y, 0, 0, 0, 1 << 30};
}

}  // namespace

Orientation orientation_of(const AVFrame& frame) {
  const AVFrameSideData* tag = av_frame_get_side_data(&frame, AV_FRAME_DATA_DISPLAYMATRIX);
  return tag == nullptr ? Orientation() : read_matrix(tag->data);
}

Orientation orientation_of(const AVCodecParameters& parameters) {
  const AVPacketSideData* tag =
      av_packet_side_data_get(parameters.coded_side_data, parameters.nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
  return tag == nullptr || tag->size < sizeof(DisplayMatrix) ? Orientation() : read_matrix(tag->data);
}

ParametersHandle rotated(const AVCodecParameters& parameters, int degrees) {
  ParametersHandle copy = copy_parameters(parameters);
  if (degrees == 0) return copy;
  Orientation shown = orientation_of(parameters);
  for (int done = 0; done < degrees; done += 90) shown = {!shown.transpose, !shown.flip_y, shown.flip_x};
  // This replaces a matrix that is there.
  const AVPacketSideData* tag = av_packet_side_data_new(&copy->coded_side_data, &copy->nb_coded_side_data,
                                                        AV_PKT_DATA_DISPLAYMATRIX, sizeof(DisplayMatrix), 0);
  if (tag == nullptr) throw std::bad_alloc();
  std::ranges::copy(matrix_of(shown), reinterpret_cast<std::int32_t*>(tag->data));
  return copy;
}

Size with_square_pixels(Size stored, AVRational pixel_shape) {
  constexpr double most_stretch = 4;
  if (pixel_shape.num <= 0 || pixel_shape.den <= 0 || !Decoder::check_size(stored)) return stored;
  const double shape = av_q2d(pixel_shape);
  const double stretch = std::max(shape, 1 / shape);
  if (stretch > most_stretch) return stored;
  int& side = shape > 1 ? stored.width : stored.height;
  side = static_cast<int>(std::lround(side * stretch));
  return stored;
}

void measure_picture(AVCodecParameters& parameters, const AVPacket& keyframe) {
  if (parameters.width > 0 && parameters.sample_aspect_ratio.num > 0) return;
  const CodecHandle codec = make_codec_context(parameters);
  codec->thread_count = 1;
  codec->max_pixels = Decoder::max_pixels;
  codec->skip_loop_filter = AVDISCARD_ALL;
  if (avcodec_open2(codec.get(), nullptr, nullptr) < 0 || avcodec_send_packet(codec.get(), &keyframe) < 0) return;
  if (parameters.width <= 0) {
    parameters.width = codec->width;
    parameters.height = codec->height;
  }
  const AVRational shape = codec->sample_aspect_ratio;
  if (parameters.sample_aspect_ratio.num <= 0 && shape.num != shape.den) parameters.sample_aspect_ratio = shape;
}

std::shared_ptr<const VideoFormat> make_format(ParametersHandle parameters, std::string codec_string) {
  const Size stored{parameters->width, parameters->height};
  Size size = with_square_pixels(stored, parameters->sample_aspect_ratio);
  const bool as_stored = size == stored && orientation_of(*parameters) == Orientation();
  if (orientation_of(*parameters).transpose) std::swap(size.width, size.height);
  const std::string codec = avcodec_get_name(parameters->codec_id);
  return std::make_shared<const VideoFormat>(codec, std::move(codec_string), size, std::move(parameters), as_stored);
}

}  // namespace watchword::media
