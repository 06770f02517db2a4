#include "vision/motion/motion.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "vision/motion/exposure.hpp"

namespace watchword::vision {
namespace {

using namespace std::chrono_literals;
using Contour = std::vector<cv::Point>;

constexpr int max_miniature_pixels = 480 * 270;
constexpr std::size_t max_blobs = 32;

constexpr Duration learning_interval = 190ms;
constexpr Duration calm_learning_interval = 950ms;
constexpr Duration background_memory = 4s;
constexpr Duration noise_memory = 10s;
constexpr Duration flutter_memory = 60s;  // Leaves and water raise the tolerance too, but slower than noise.
constexpr Duration absorb_after = 10s;
constexpr double noise_tolerance = 4;
constexpr double max_learned_tolerance = 60;
constexpr double shake_tolerance = 0.25;  // A share of the contrast around a pixel.

constexpr double scene_change_share = 0.6;
constexpr double unexplained_scene_share = 0.15;
constexpr Duration flooded_for = 2s;
constexpr Duration settling_time = 1s;
constexpr Duration scene_change_hold_off = 3s;

/// Halving is OpenCV's fastest reduction, and it averages the noise away.
cv::Mat make_miniature(const media::Plane& luma) {
  const cv::Mat whole(luma.size.height, luma.size.width, CV_8U, const_cast<std::uint8_t*>(luma.data), luma.stride);
  cv::Mat picture = whole;
  while (picture.total() > max_miniature_pixels && std::min(picture.cols, picture.rows) >= 2) {
    cv::Mat half;
    const cv::Size size(picture.cols / 2, picture.rows / 2);
    cv::resize(picture(cv::Rect({}, size * 2)), half, size, 0, 0, cv::INTER_AREA);
    picture = half;
  }
  return picture.data == whole.data ? whole.clone() : picture;
}

// OpenCV's operators with a scalar work in small blocks, and cost many times as much as these two.
cv::Mat above(const cv::Mat& values, double limit) {
  cv::Mat mask;
  cv::threshold(values, mask, limit, 255, cv::THRESH_BINARY);
  return mask;
}

void cap(cv::Mat& values, double limit) { cv::threshold(values, values, limit, 0, cv::THRESH_TRUNC); }

double learning_rate(Duration elapsed, Duration memory) {
  return 1 - std::exp(-to_seconds(elapsed) / to_seconds(memory));
}

int contrast_along(const Contour& contour, const cv::Mat& picture) {
  const auto at = [&](int x, int y) {
    return picture.at<std::uint8_t>(std::clamp(y, 0, picture.rows - 1), std::clamp(x, 0, picture.cols - 1));
  };
  int total = 0;
  for (const auto& [x, y] : contour)
    total += std::abs(at(x + 2, y) - at(x - 2, y)) + std::abs(at(x, y + 2) - at(x, y - 2));
  return total;
}

}  // namespace

struct MotionDetector::State {
  config::Motion settings;

  cv::Mat background;  // Float, as are the next two.
  cv::Mat noise;       // The mean difference from the background.
  cv::Mat age;         // Seconds spent as foreground.
  cv::Mat tolerance;
  cv::Mat limit;    // The largest difference that is not motion, at the exposure that was measured last.
  cv::Mat ignored;  // Set inside the masks.
  cv::Mat previous;
  cv::Mat last_learned;
  cv::Mat earlier_learned;  // Old enough for slow movement to show, at any frame rate.
  MediaTime learned_at;
  MediaTime clear_at;  // When most of the picture last matched the background.
  std::optional<MediaTime> changed_at;
  bool calm = false;  // Nothing differed from the background in the last frame.

  // Of the present frame.
  cv::Mat picture;
  cv::Mat expected;  // The background at the present exposure.
  cv::Mat difference;
  cv::Mat moving;
  std::vector<Contour> contours;

  void restart(MediaTime time) {
    picture.convertTo(background, CV_32F);
    noise = cv::Mat::zeros(picture.size(), CV_32F);
    adopt_size(time);
  }

  /// The same view at another size keeps what was learned.
  void rescale(MediaTime time) {
    const double stretch = picture.size().aspectRatio() / background.size().aspectRatio();
    if (std::abs(stretch - 1) > 0.02) return restart(time);
    cv::resize(background, background, picture.size(), 0, 0, cv::INTER_AREA);
    cv::resize(noise, noise, picture.size());
    adopt_size(time);
  }

  void adopt_size(MediaTime time) {
    age = cv::Mat::zeros(picture.size(), CV_32F);
    moving = cv::Mat::zeros(picture.size(), CV_8U);
    background.convertTo(expected, CV_8U);
    update_tolerance();
    previous = last_learned = earlier_learned = picture;
    learned_at = clear_at = time;
    calm = false;
    draw_masks();
  }

  /// Sharp edges get more room: the least shake of the camera changes them.
  void update_tolerance() {
    cv::Mat contrast;
    cv::morphologyEx(expected, contrast, cv::MORPH_GRADIENT, {});
    contrast.convertTo(contrast, CV_8U, shake_tolerance);
    noise.convertTo(tolerance, CV_8U, noise_tolerance);
    tolerance = cv::max(tolerance, contrast);
    cap(tolerance, max_learned_tolerance);
  }

  void draw_masks() {
    ignored = cv::Mat::zeros(picture.size(), CV_8U);
    for (const Polygon& mask : settings.masks) {
      Contour corners;
      for (const Point point : mask)
        corners.emplace_back(cvRound(point.x * picture.cols), cvRound(point.y * picture.rows));
      if (!corners.empty()) cv::fillPoly(ignored, std::vector<Contour>{corners}, 255);
    }
  }

  /// Leaves out what moved in the last frame, unless that is nearly everything.
  Exposure measure_exposure() const {
    const int step = std::max(1, static_cast<int>(std::sqrt(picture.total() / 500.0)));
    std::vector<BrightnessPair> all;
    std::vector<BrightnessPair> still;
    for (int y = step / 2; y < picture.rows; y += step) {
      for (int x = step / 2; x < picture.cols; x += step) {
        if (ignored.at<std::uint8_t>(y, x) != 0) continue;
        all.push_back({background.at<float>(y, x), static_cast<float>(picture.at<std::uint8_t>(y, x))});
        if (moving.at<std::uint8_t>(y, x) == 0) still.push_back(all.back());
      }
    }
    return fit_exposure(still.size() * 10 > all.size() ? still : all);
  }

  double share_of(const cv::Mat& mask) const { return cv::countNonZero(mask) / static_cast<double>(picture.total()); }

  cv::Mat changed_since(const cv::Mat& earlier, const cv::Rect& area) const {
    cv::Mat change;
    cv::absdiff(picture(area), earlier(area), change);
    return above(change, settings.threshold);
  }

  void compare() {
    const Exposure exposure = measure_exposure();
    background.convertTo(expected, CV_8U, exposure.gain, exposure.offset);
    limit.create(picture.size(), CV_8U);
    limit = std::floor(std::max<double>(settings.threshold, std::min(3.0 * exposure.noise, max_learned_tolerance)));
    cv::max(limit, tolerance, limit);
    limit |= ignored;
    find_moving();
  }

  void find_moving() {
    cv::absdiff(picture, expected, difference);
    cv::compare(difference, limit, moving, cv::CMP_GT);
    if (cv::hasNonZero(moving)) cv::medianBlur(moving, moving, 3);
  }

  /// Most frames show nothing new, and the last exposure is enough to tell that.
  bool stays_calm(MediaTime time) {
    if (!calm || time - learned_at >= calm_learning_interval) return false;
    find_moving();
    return !cv::hasNonZero(moving);
  }

  void outline() {
    contours.clear();
    if (!cv::hasNonZero(moving)) return;
    const int reach = 2 * std::max(1, cvRound(std::sqrt(picture.total()) / 150)) + 1;
    cv::morphologyEx(moving, moving, cv::MORPH_CLOSE, cv::Mat::ones(reach, reach, CV_8U));
    cv::subtract(moving, ignored, moving);
    cv::findContours(moving, contours, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_NONE);
  }

  bool is_stirring(const Contour& contour) const {
    const cv::Rect area = cv::boundingRect(contour);
    return cv::countNonZero(changed_since(earlier_learned, area) & moving(area)) * 10 >= cv::countNonZero(moving(area));
  }

  /// A ghost is the place that a thing has left: it stays still, and its outline is in the background alone.
  bool is_ghost(const Contour& contour) const {
    return !is_stirring(contour) && contrast_along(contour, picture) < 0.7 * contrast_along(contour, expected);
  }

  void learn(MediaTime time) {
    const Duration elapsed = std::min<Duration>(time - learned_at, 1s);
    const cv::Mat still = ~moving;

    cv::Mat target = picture.clone();
    expected.copyTo(target, moving);  // What is hidden still follows the exposure.
    cv::accumulateWeighted(target, background, learning_rate(elapsed, background_memory));

    const cv::Mat bounded =
        cv::min(difference, cv::max(tolerance, cv::Mat(picture.size(), CV_8U, cv::Scalar(settings.threshold))));
    cv::accumulateWeighted(bounded, noise, learning_rate(elapsed, noise_memory), still);
    if (!contours.empty()) cv::accumulateWeighted(bounded, noise, learning_rate(elapsed, flutter_memory), moving);
    update_tolerance();

    cv::accumulate(cv::Mat(picture.size(), CV_32F, cv::Scalar(to_seconds(elapsed))), age);
    age.setTo(0, still);
    if (!contours.empty()) absorb();
    earlier_learned = std::exchange(last_learned, picture);
    learned_at = time;
  }

  /// Makes ghosts, and things that have come to stay, part of the background.
  void absorb() {
    cv::Mat absorbed;
    above(age, to_seconds(absorb_after)).convertTo(absorbed, CV_8U);
    for (const Contour& contour : contours) {
      if (is_ghost(contour)) cv::fillPoly(absorbed, std::vector<Contour>{contour}, 255);
    }
    if (!cv::hasNonZero(absorbed)) return;
    cv::dilate(absorbed, absorbed, {});
    const Exposure exposure = measure_exposure();
    cv::Mat replacement;
    const double gain = std::max(exposure.gain, 0.1F);
    picture.convertTo(replacement, CV_32F, 1 / gain, -exposure.offset / gain);
    replacement.copyTo(background, absorbed);
    age.setTo(0, absorbed);
  }

  /// Whether the whole picture has changed. The background is kept if a change of exposure explains it.
  bool follow_scene(MediaTime time) {
    const double moving_share = share_of(moving);
    if (moving_share < scene_change_share) clear_at = time;
    const bool sudden = share_of(changed_since(previous, {{}, picture.size()})) > scene_change_share;
    if (!sudden && time - clear_at < flooded_for) return false;
    if (moving_share > unexplained_scene_share) {
      restart(time);
      compare();
    }
    return true;
  }

  void describe_blobs(Motion& motion) const {
    std::vector<Box>& boxes = motion.blobs;
    const float width = picture.cols;
    const float height = picture.rows;
    for (const Contour& contour : contours) {
      const double pixels = cv::contourArea(contour) + contour.size() / 2.0;  // The outline runs through pixel centres.
      if (pixels < settings.min_area * width * height) continue;
      const cv::Rect area = cv::boundingRect(contour);
      boxes.push_back({area.x / width, area.y / height, area.width / width, area.height / height});
      motion.stirring = motion.stirring || is_stirring(contour);
    }
    std::ranges::stable_sort(boxes, std::greater(), &Box::area);
    boxes.resize(std::min(boxes.size(), max_blobs));
  }
};

MotionDetector::MotionDetector(const config::Motion& settings) : state_(std::make_unique<State>(settings)) {}
MotionDetector::MotionDetector(MotionDetector&&) noexcept = default;
MotionDetector& MotionDetector::operator=(MotionDetector&&) noexcept = default;
MotionDetector::~MotionDetector() = default;

void MotionDetector::configure(const config::Motion& settings) {
  state_->settings = settings;
  state_->calm = false;
  if (!state_->picture.empty()) state_->draw_masks();
}

Motion MotionDetector::detect(const media::Frame& frame) {
  // On AMD, Intel's IPP asks for the CPU's features at every call, which traps in a virtual machine. It is per thread.
  cv::ipp::setUseIPP(false);
  State& state = *state_;
  state.picture = make_miniature(frame.luma);
  if (state.background.empty()) state.restart(frame.time);
  if (state.background.size() != state.picture.size()) state.rescale(frame.time);

  Motion motion;
  const bool stays_calm = state.stays_calm(frame.time);
  if (stays_calm) {
    state.clear_at = frame.time;
  } else if (state.compare(); state.follow_scene(frame.time)) {
    motion.scene_changed = !state.changed_at || frame.time - *state.changed_at > scene_change_hold_off;
    state.changed_at = frame.time;
  }
  motion.settling = state.changed_at && frame.time - *state.changed_at < settling_time;

  state.outline();
  state.describe_blobs(motion);
  auto foreground = std::make_shared<Foreground>(media::Size{state.picture.cols, state.picture.rows});
  if (!state.contours.empty()) foreground->pixels.assign(state.moving.datastart, state.moving.dataend);
  motion.foreground = std::move(foreground);

  if (!stays_calm && frame.time - state.learned_at >= learning_interval) state.learn(frame.time);
  state.calm = state.contours.empty();
  state.previous = state.picture;
  return motion;
}

}  // namespace watchword::vision
