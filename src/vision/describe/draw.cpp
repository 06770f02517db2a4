#include "vision/describe/draw.hpp"

#include <array>
#include <opencv2/imgproc.hpp>

#include "base/format.hpp"

namespace watchword::vision {
namespace {

class Canvas {
 public:
  explicit Canvas(media::Image& image)
      : picture_(image.size.height, image.size.width, CV_8UC3, image.rgb.data()),
        stroke_(std::max(1, std::max(image.size.width, image.size.height) / 640)) {}

  void zone(const config::Zone& zone) {
    if (zone.polygon.empty()) return;
    const cv::Scalar colour(80, 200, 255);
    std::vector<cv::Point> corners;
    for (const Point point : zone.polygon) corners.push_back(place(point));
    cv::polylines(picture_, corners, true, colour, 2 * stroke_, cv::LINE_AA);
    caption(zone.name, corners.front(), colour);
  }

  void line(const config::Line& line) {
    const cv::Scalar colour(255, 210, 60);
    cv::arrowedLine(picture_, place(line.from), place(line.to), colour, 2 * stroke_, cv::LINE_AA, 0, 0.02);
    caption(line.name, place(line.from), colour);
  }

  void track(const events::TrackView& track) {
    const cv::Rect box(place({track.box.left, track.box.top}), place({track.box.right(), track.box.bottom()}));
    if (!track.confirmed) return cv::rectangle(picture_, box, cv::Scalar::all(170), stroke_);
    const std::array<cv::Scalar, 6> palette{
        {{90, 230, 120}, {255, 130, 110}, {140, 170, 255}, {240, 140, 240}, {90, 225, 215}, {255, 175, 70}}};
    const cv::Scalar& colour = palette[track.id % palette.size()];
    cv::rectangle(picture_, box, colour, 2 * stroke_);
    caption(formatted("{} {}", track.label, track.id), box.tl(), colour);
  }

 private:
  cv::Point place(Point point) const { return {cvRound(point.x * picture_.cols), cvRound(point.y * picture_.rows)}; }

  /// Above `corner`, or as near to that as the picture allows.
  void caption(const std::string& text, cv::Point corner, const cv::Scalar& colour) {
    const double font_scale = 0.42 * stroke_;
    const int padding = 3 * stroke_;
    const cv::Size size = cv::getTextSize(text, cv::FONT_HERSHEY_SIMPLEX, font_scale, stroke_, nullptr) +
                          cv::Size(2 * padding, 2 * padding);
    const cv::Point start(std::max(0, std::min(corner.x, picture_.cols - size.width)),
                          std::max(0, corner.y - size.height));
    cv::rectangle(picture_, cv::Rect(start, size), colour, cv::FILLED);
    cv::putText(picture_, text, start + cv::Point(padding, size.height - padding - stroke_), cv::FONT_HERSHEY_SIMPLEX,
                font_scale, cv::Scalar::all(0), stroke_, cv::LINE_AA);
  }

  cv::Mat picture_;
  int stroke_;
};

}  // namespace

void draw_overlay(media::Image& image, const config::Vision& settings, std::span<const events::TrackView> tracks) {
  Canvas canvas(image);
  for (const config::Zone& zone : settings.zones) canvas.zone(zone);
  for (const config::Line& line : settings.lines) canvas.line(line);
  for (const events::TrackView& track : tracks) canvas.track(track);
}

}  // namespace watchword::vision
