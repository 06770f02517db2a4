#include "media/convert.hpp"

#include <turbojpeg.h>

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "media/picture.hpp"

namespace watchword::media {
namespace {

/// Halving first averages noise away like an area filter, at a fraction of its cost.
cv::Mat scale_plane(cv::Mat pixels, cv::Size size) {
  while (pixels.cols >= 2 * size.width && pixels.rows >= 2 * size.height) {
    const cv::Size half(pixels.cols / 2, pixels.rows / 2);
    cv::Mat halved;
    cv::resize(pixels({{}, half * 2}), halved, half, 0, 0, cv::INTER_AREA);
    pixels = halved;
  }
  cv::Mat scaled;
  cv::resize(pixels, scaled, size, 0, 0, cv::INTER_LINEAR);
  return scaled;
}

cv::Matx34f yuv_to_rgb(const Frame& frame) {
  const float red_weight = frame.bt709 ? 0.2126F : 0.299F;
  const float blue_weight = frame.bt709 ? 0.0722F : 0.114F;
  const float green_weight = 1 - red_weight - blue_weight;
  const float luma = frame.full_range ? 1 : 255.0F / 219;
  const float black = frame.full_range ? 0 : -16 * luma;
  const float chroma = frame.full_range ? 1 : 255.0F / 224;
  const float red = 2 * (1 - red_weight) * chroma;
  const float blue = 2 * (1 - blue_weight) * chroma;
  const float green_of_red = -red * red_weight / green_weight;
  const float green_of_blue = -blue * blue_weight / green_weight;
  return {luma,
          0,
          red,
          black - 128 * red,
          luma,
          green_of_blue,
          green_of_red,
          black - 128 * (green_of_blue + green_of_red),
          luma,
          blue,
          0,
          black - 128 * blue};
}

}  // namespace

Image to_image(const Frame& frame, Rect area, Size size) {
  const cv::Size target(size.width, size.height);
  const cv::Rect luma(area.left, area.top, area.width, area.height);
  const cv::Rect chroma(cv::Point(luma.x / 2, luma.y / 2), cv::Point((luma.br().x + 1) / 2, (luma.br().y + 1) / 2));
  const std::array planes{scale_plane(view_of(frame.luma)(luma), target),
                          scale_plane(view_of(frame.blue)(chroma), target),
                          scale_plane(view_of(frame.red)(chroma), target)};
  cv::Mat yuv;
  cv::merge(planes.data(), planes.size(), yuv);

  Image image{size, std::vector<std::uint8_t>(yuv.total() * 3)};
  cv::transform(yuv, cv::Mat(target, CV_8UC3, image.rgb.data()), yuv_to_rgb(frame));
  return image;
}

Frame to_frame(const Image& image, MediaTime time) {
  const cv::Mat rgb(image.size.height, image.size.width, CV_8UC3, const_cast<std::uint8_t*>(image.rgb.data()));
  cv::Mat luma_red_blue;
  cv::cvtColor(rgb, luma_red_blue, cv::COLOR_RGB2YCrCb);
  std::array<cv::Mat, 3> planes;
  cv::split(luma_red_blue, planes.data());

  const cv::Size chroma((rgb.cols + 1) / 2, (rgb.rows + 1) / 2);
  Frame frame = frame_of_planes({planes[0], scale_plane(planes[2], chroma), scale_plane(planes[1], chroma)});
  frame.full_range = true;
  frame.time = time;
  return frame;
}

Frame scaled_frame(const Frame& frame, Size size) {
  if (frame.size() == size) return frame;
  const cv::Size chroma((size.width + 1) / 2, (size.height + 1) / 2);
  Frame scaled = frame_of_planes({scale_plane(view_of(frame.luma), {size.width, size.height}),
                                  scale_plane(view_of(frame.blue), chroma), scale_plane(view_of(frame.red), chroma)});
  scaled.full_range = frame.full_range;
  scaled.bt709 = frame.bt709;
  scaled.time = frame.time;
  scaled.arrival = frame.arrival;
  return scaled;
}

Frame black_frame(Size size) {
  const cv::Mat no_colour((size.height + 1) / 2, (size.width + 1) / 2, CV_8U, cv::Scalar(128));
  return frame_of_planes({cv::Mat(size.height, size.width, CV_8U, cv::Scalar(16)), no_colour, no_colour});
}

Size fit_within(Size size, Size limit) {
  const double scale = std::min({1.0, 1.0 * limit.width / size.width, 1.0 * limit.height / size.height});
  const auto scaled = [&](int length) { return std::max(1, static_cast<int>(std::lround(length * scale))); };
  return {scaled(size.width), scaled(size.height)};
}

std::string encode_jpeg(const Image& image, int quality) {
  const std::unique_ptr<void, decltype(&tj3Destroy)> encoder(tj3Init(TJINIT_COMPRESS), tj3Destroy);
  tj3Set(encoder.get(), TJPARAM_QUALITY, quality);
  tj3Set(encoder.get(), TJPARAM_SUBSAMP, TJSAMP_420);
  unsigned char* bytes = nullptr;
  std::size_t count = 0;
  const int status =
      tj3Compress8(encoder.get(), image.rgb.data(), image.size.width, 0, image.size.height, TJPF_RGB, &bytes, &count);
  const std::unique_ptr<unsigned char, decltype(&tj3Free)> owner(bytes, tj3Free);
  if (status != 0) throw std::runtime_error(tj3GetErrorStr(encoder.get()));
  return {reinterpret_cast<const char*>(bytes), count};
}

std::optional<Image> decode_jpeg(std::string_view jpeg) {
  constexpr int longest_side = 2048;
  const std::unique_ptr<void, decltype(&tj3Destroy)> decoder(tj3Init(TJINIT_DECOMPRESS), tj3Destroy);
  const auto* bytes = reinterpret_cast<const unsigned char*>(std::to_address(jpeg.begin()));
  if (tj3DecompressHeader(decoder.get(), bytes, jpeg.size()) != 0) return std::nullopt;
  const Size size{tj3Get(decoder.get(), TJPARAM_JPEGWIDTH), tj3Get(decoder.get(), TJPARAM_JPEGHEIGHT)};
  if (std::min(size.width, size.height) < 1 || std::max(size.width, size.height) > longest_side) return std::nullopt;
  Image image{size, std::vector<std::uint8_t>(std::size_t{3} * size.width * size.height)};
  if (tj3Decompress8(decoder.get(), bytes, jpeg.size(), image.rgb.data(), 0, TJPF_RGB) != 0) return std::nullopt;
  return image;
}

}  // namespace watchword::media
