#include "media/caption.hpp"

#include <opencv2/imgproc.hpp>

#include "media/picture.hpp"

namespace watchword::media {

Frame with_caption(const Frame& frame, const std::string& text) {
  constexpr int font = cv::FONT_HERSHEY_SIMPLEX;
  std::array planes{view_of(frame.luma).clone(), view_of(frame.blue).clone(), view_of(frame.red).clone()};
  const cv::Size picture = planes[0].size();
  const cv::Size unscaled = cv::getTextSize(text, font, 1, 1, nullptr);
  const double scale = std::min(std::max(0.4, picture.height / 1100.0), 0.9 * picture.width / (unscaled.width + 1));
  const int stroke = std::max(1, cvRound(1.8 * scale));
  const int padding = cvCeil(9 * scale);
  const cv::Size size = cv::getTextSize(text, font, scale, stroke, nullptr) + cv::Size(2 * padding, 2 * padding);
  const cv::Rect box(0, picture.height - size.height, size.width, size.height);

  cv::rectangle(planes[0], box, frame.full_range ? 0 : 16, cv::FILLED);
  for (cv::Mat& chroma : std::span(planes).subspan(1))
    cv::rectangle(chroma, cv::Rect(box.tl() / 2, box.br() / 2), 128, cv::FILLED);
  cv::putText(planes[0], text, {padding, picture.height - padding}, font, scale, frame.full_range ? 255 : 235, stroke,
              cv::LINE_AA);

  Frame drawn = frame_of_planes(std::move(planes));
  drawn.full_range = frame.full_range;
  drawn.bt709 = frame.bt709;
  drawn.time = frame.time;
  return drawn;
}

}  // namespace watchword::media
