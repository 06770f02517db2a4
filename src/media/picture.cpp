#include "media/picture.hpp"

#include <opencv2/core.hpp>

#include "media/convert.hpp"
#include "media/decoder.hpp"
#include "media/display.hpp"

namespace watchword::media {
namespace {

cv::Mat turn_upright(const Plane& plane, Orientation orientation) {
  cv::Mat turned = orientation.transpose ? cv::Mat(view_of(plane).t()) : view_of(plane).clone();
  if (orientation.flip_x) cv::flip(turned, turned, 1);
  if (orientation.flip_y) cv::flip(turned, turned, 0);
  return turned;
}

Result<FrameHandle> to_yuv420(FrameHandle frame, SwsContext& scaler) {
  if (frame->format == AV_PIX_FMT_YUV420P || frame->format == AV_PIX_FMT_YUVJ420P) return frame;
  FrameHandle converted(av_frame_alloc());
  converted->format = AV_PIX_FMT_YUV420P;
  converted->width = frame->width;
  converted->height = frame->height;
  converted->color_range = frame->color_range == AVCOL_RANGE_MPEG ? AVCOL_RANGE_MPEG : AVCOL_RANGE_JPEG;
  converted->colorspace = frame->colorspace == AVCOL_SPC_BT709 ? AVCOL_SPC_BT709 : AVCOL_SPC_BT470BG;
  // Only the layout changes; mapping tones or weaving fields would cost far more than it helps.
  converted->color_primaries = frame->color_primaries = AVCOL_PRI_BT709;
  converted->color_trc = frame->color_trc = AVCOL_TRC_BT709;
  frame->flags &= ~AV_FRAME_FLAG_INTERLACED;
  if (const int status = sws_scale_frame(&scaler, converted.get(), frame.get()); status < 0) {
    return fail(Fault::invalid, "cannot convert this kind of picture: {}", describe_status(status));
  }
  return converted;
}

}  // namespace

cv::Mat view_of(const Plane& plane) {
  return {plane.size.height, plane.size.width, CV_8U, const_cast<std::uint8_t*>(plane.data),
          static_cast<std::size_t>(plane.stride)};
}

Frame frame_of_planes(std::array<cv::Mat, 3> planes) {
  const auto plane = [&](int index) {
    const cv::Mat& pixels = planes.at(index);
    return Plane{pixels.data, static_cast<int>(pixels.step), {pixels.cols, pixels.rows}};
  };
  Frame frame{.luma = plane(0), .blue = plane(1), .red = plane(2)};
  frame.pixels = std::make_shared<std::array<cv::Mat, 3>>(std::move(planes));
  return frame;
}

FrameHandle borrow_picture(const Frame& frame) {
  FrameHandle picture(av_frame_alloc());
  picture->format = AV_PIX_FMT_YUV420P;
  picture->width = frame.size().width;
  picture->height = frame.size().height;
  for (int index = 0; const Plane& plane : {frame.luma, frame.blue, frame.red}) {
    picture->data[index] = const_cast<std::uint8_t*>(plane.data);
    picture->linesize[index++] = plane.stride;
  }
  return picture;
}

Result<Frame> to_upright_frame(FrameHandle decoded, SwsContext& scaler) {
  const Orientation orientation = orientation_of(*decoded);
  const Size square = with_square_pixels({decoded->width, decoded->height}, decoded->sample_aspect_ratio);
  if (auto fits = Decoder::check_size(square); !fits) return std::unexpected(fits.error());
  // As players do, take untagged high-definition video for BT.709.
  if (decoded->colorspace == AVCOL_SPC_UNSPECIFIED && decoded->height >= 720) decoded->colorspace = AVCOL_SPC_BT709;
  auto converted = to_yuv420(std::move(decoded), scaler);
  if (!converted) return std::unexpected(converted.error());

  const std::shared_ptr<AVFrame> source = std::move(*converted);
  const Size chroma{(source->width + 1) / 2, (source->height + 1) / 2};
  Frame frame{.luma = {source->data[0], source->linesize[0], {source->width, source->height}},
              .blue = {source->data[1], source->linesize[1], chroma},
              .red = {source->data[2], source->linesize[2], chroma},
              .pixels = source};
  frame = scaled_frame(frame, square);
  if (orientation != Orientation()) {
    frame = frame_of_planes({turn_upright(frame.luma, orientation), turn_upright(frame.blue, orientation),
                             turn_upright(frame.red, orientation)});
  }
  frame.full_range = source->color_range == AVCOL_RANGE_JPEG || source->format == AV_PIX_FMT_YUVJ420P;
  frame.bt709 = source->colorspace == AVCOL_SPC_BT709;
  return frame;
}

}  // namespace watchword::media
