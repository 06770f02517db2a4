#include "vision/motion/motion.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "vision/motion/background.hpp"
#include "vision/motion/flutter.hpp"
#include "vision/motion/rain.hpp"
#include "vision/motion/shake.hpp"

namespace watchword::vision {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_blobs = 32;

constexpr Duration learning_interval = 190ms;
constexpr Duration calm_learning_interval = 950ms;
constexpr Duration calm_colour_interval = 290ms;
constexpr Duration edge_choice_interval = 2s;
constexpr Duration absorb_after = 10s;
constexpr Duration age_tick = 50ms;

constexpr double scene_change_share = 0.6;
constexpr double unexplained_scene_share = 0.15;
constexpr double min_unblocked_share = 0.08;
constexpr Duration flooded_for = 2s;
constexpr Duration settling_time = 1s;
constexpr Duration scene_change_hold_off = 3s;

int contrast_along(const Contour& contour, const cv::Mat& plane, int reduction) {
  const auto at = [&](int x, int y) {
    return plane.at<std::uint8_t>(std::clamp(y / reduction, 0, plane.rows - 1),
                                  std::clamp(x / reduction, 0, plane.cols - 1));
  };
  int total = 0;
  for (const auto& [x, y] : contour) {
    const auto [least, most] = std::minmax({at(x, y), at(x + 2, y), at(x - 2, y), at(x, y + 2), at(x, y - 2)});
    total += most - least;
  }
  return total;
}

/// The outline runs through the middles of pixels, so half of each is outside it.
double pixels_in(const Contour& contour) { return cv::contourArea(contour) + contour.size() / 2.0; }

void paint_patch(cv::Mat& mask, const Contour& contour, int value) {
  cv::fillPoly(mask, std::vector<Contour>{contour}, value);
}

}  // namespace

struct MotionDetector::State {
  config::Motion settings;

  // Everything here is in the background's coordinates: a shaken picture is moved back first.
  Background background;
  Shake shake;
  Flutter flutter;
  Rain rain;
  cv::Mat age;      // Time spent as foreground, in ticks.
  cv::Mat ignored;  // Set inside the masks.
  cv::Mat previous;
  Miniature last_learned;
  Miniature earlier_learned;  // Old enough for slow movement to show, at any frame rate.
  MediaTime learned_at;
  MediaTime colour_seen_at;
  std::optional<MediaTime> edges_chosen_at;
  MediaTime clear_at;  // When most of the picture last matched the background.
  std::optional<MediaTime> changed_at;
  double usual_changed_share = 0;  // From one frame to the next.
  bool calm = false;               // Nothing differed from the background in the last frame.

  // Of the present frame.
  Miniature picture;
  cv::Point2f shift;
  cv::Mat moving;
  cv::Mat unjoined;  // The same before its gaps were closed.
  std::vector<Contour> contours;
  std::vector<Contour> drops;

  cv::Size size() const { return picture.luma.size(); }

  void restart(MediaTime time) {
    background = Background(picture);
    adopt_size(time);
  }

  /// The same view at another size keeps its background.
  void rescale(MediaTime time) {
    if (std::abs(size().aspectRatio() / age.size().aspectRatio() - 1) > 0.02) return restart(time);
    background.rescale(picture);
    adopt_size(time);
  }

  void adopt_size(MediaTime time) {
    age = cv::Mat::zeros(size(), CV_8U);
    moving = cv::Mat::zeros(size(), CV_8U);
    shake = {};
    flutter = {};
    shift = {};
    previous = picture.luma;
    last_learned = earlier_learned = picture;
    learned_at = clear_at = time;
    edges_chosen_at.reset();
    calm = false;
    draw_masks();
  }

  void draw_masks() {
    ignored = cv::Mat::zeros(size(), CV_8U);
    paint_masks(settings.masks, ignored);
  }

  double share_of(const cv::Mat& mask) const { return cv::countNonZero(mask) / static_cast<double>(mask.total()); }

  /// Most frames show nothing new, and the last exposure is enough to tell that. Colour is looked at less often.
  bool stays_calm(const media::Frame& frame) {
    if (!calm || frame.time - learned_at >= calm_learning_interval) return false;
    if (frame.time - colour_seen_at >= calm_colour_interval) add_colour(frame);
    background.subtract(picture, ignored, moving);
    return !cv::hasNonZero(moving);
  }

  void add_colour(const media::Frame& frame) {
    if (picture.chroma[0].empty()) picture.chroma = reduce_chroma(frame, size());
    colour_seen_at = frame.time;
  }

  /// Moves a shaken picture back. What that leaves bare is taken from the background.
  void align(MediaTime time) {
    const Miniature& expected = background.expected();
    shift = shake.measure(picture.luma, expected.luma, time);
    if (shake.displaced(time)) restart(time);
    if (shift == cv::Point2f()) return;
    const auto move_back = [](cv::Mat& plane, const cv::Mat& usual, cv::Point2f by) {
      const cv::Rect whole({}, plane.size());
      const cv::Rect seen =
          whole & (whole - cv::Point(cvFloor(by.x), cvFloor(by.y))) & (whole - cv::Point(cvCeil(by.x), cvCeil(by.y)));
      const cv::Mat moved = shifted(plane, -by);
      plane = usual.clone();
      if (!seen.empty()) moved(seen).copyTo(plane(seen));
    };
    move_back(picture.luma, expected.luma, shift);
    for (const int i : {0, 1}) move_back(picture.chroma[i], expected.chroma[i], shift / chroma_reduction);
  }

  void compare(MediaTime time) {
    background.expose(picture, moving, ignored, settings.threshold);
    background.subtract(picture, ignored, moving);
    if (edges_chosen_at && time - *edges_chosen_at < edge_choice_interval) return;
    shake.choose_edges(background.expected().luma, ignored, background.threshold());
    edges_chosen_at = time;
  }

  /// Something near the camera hides the background's edges, which a change of light does not. Unlike a turn of the
  /// camera, it leaves some whole areas as they were.
  bool is_blocked() const {
    return share_of(above(halve_to(moving, 300), 0)) < 1 - min_unblocked_share &&
           shake.edges_kept(picture.luma, background.expected().luma) < 0.7;
  }

  /// Whether the whole picture has changed. The background is kept if a change of exposure explains it.
  bool follow_scene(MediaTime time) {
    const double moving_share = share_of(moving);
    if (moving_share < scene_change_share) clear_at = time;
    cv::Mat change;
    cv::absdiff(picture.luma, previous, change);
    const double changed_share = share_of(above(change, settings.threshold));
    // In a wind much of the picture changes in every frame.
    const bool sudden = changed_share > std::lerp(usual_changed_share, 1.0, scene_change_share);
    if (!sudden) usual_changed_share = std::lerp(usual_changed_share, changed_share, 0.2);
    if (!sudden && time - clear_at < flooded_for) return false;
    if (moving_share > unexplained_scene_share) {
      if (is_blocked()) return false;
      restart(time);
      compare(time);
    }
    return true;
  }

  void remove_flutter(bool learning) {
    const bool filtering = flutter.present() && cv::hasNonZero(moving);
    if (learning || filtering) flutter.measure(picture, background.expected(), background.difference());
    if (filtering) flutter.filter(moving);
  }

  void outline() {
    if (!cv::hasNonZero(moving)) return;
    const int reach = 2 * std::max(1, cvRound(std::sqrt(moving.total()) / 150)) + 1;
    // An aligned picture still differs in thin lines along its sharpest edges.
    if (shift != cv::Point2f()) cv::morphologyEx(moving, moving, cv::MORPH_OPEN, {});
    moving.copyTo(unjoined);
    cv::morphologyEx(moving, moving, cv::MORPH_CLOSE, cv::Mat::ones(reach, reach, CV_8U));
    cv::subtract(moving, ignored, moving);
    cv::findContours(moving, contours, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_NONE);
  }

  Box box_of(const cv::Rect2f& area) const {
    return {area.x / moving.cols, area.y / moving.rows, area.width / moving.cols, area.height / moving.rows};
  }

  bool is_bright(const cv::Rect& area) const {
    cv::Mat darkening;
    cv::subtract(background.expected().luma(area), picture.luma(area), darkening);
    return cv::countNonZero(above(darkening, background.threshold()) & moving(area)) * 10 <
           cv::countNonZero(moving(area));
  }

  void remove_rain(MediaTime time) {
    const float side = std::sqrt(moving.total());
    std::vector<Rain::Patch> patches;
    std::vector<Contour*> outlines;
    for (Contour& contour : contours) {
      const cv::Rect area = cv::boundingRect(contour);
      const double pixels = std::min<double>(pixels_in(contour), cv::countNonZero(unjoined(area)));
      const float length = std::hypot(area.width, area.height);
      const float thickness = pixels / length / side;
      if (thickness > Rain::max_thickness || !is_bright(area)) continue;
      patches.push_back({box_of(area), length / side, thickness, area.height > 1.5 * area.width});
      outlines.push_back(&contour);
    }
    rain.classify(patches, time);
    drops.clear();
    for (std::size_t i = 0; i < patches.size(); ++i) {
      if (patches[i].drop) drops.push_back(std::exchange(*outlines[i], {}));
    }
    std::erase(contours, Contour());
    if (!drops.empty()) cv::fillPoly(moving, drops, 0);
  }

  bool is_stirring(const Contour& contour) const {
    const cv::Rect area = cv::boundingRect(contour);
    const auto changed = [&](const cv::Mat& now, const cv::Mat& earlier, double threshold) {
      cv::Mat change;
      cv::absdiff(now, earlier, change);
      cv::resize(change, change, area.size(), 0, 0, cv::INTER_NEAREST);
      return cv::countNonZero(above(change, threshold) & moving(area)) * 10 >= cv::countNonZero(moving(area));
    };
    if (changed(picture.luma(area), earlier_learned.luma(area), background.threshold())) return true;
    const cv::Rect reduced(area.tl() / chroma_reduction, area.size() / chroma_reduction);
    const cv::Rect inside = reduced & cv::Rect({}, picture.chroma[0].size());
    return !inside.empty() && std::ranges::any_of(std::array{0, 1}, [&](int i) {
      return changed(picture.chroma[i](inside), earlier_learned.chroma[i](inside), settings.threshold);
    });
  }

  /// A ghost is the place that a thing has left: it stays still, and its outline is in the background alone.
  bool is_ghost(const Contour& contour) const {
    const auto outline_in = [&](const Miniature& image) {
      return contrast_along(contour, image.luma, 1) + contrast_along(contour, image.chroma[0], chroma_reduction) +
             contrast_along(contour, image.chroma[1], chroma_reduction);
    };
    return !is_stirring(contour) && outline_in(picture) < 0.7 * outline_in(background.expected());
  }

  void learn(MediaTime time) {
    const Duration elapsed = std::min<Duration>(time - learned_at, 1s);
    cv::Mat hidden = moving.clone();
    if (!drops.empty()) cv::fillPoly(hidden, drops, 255);
    background.learn(picture, hidden, elapsed);
    flutter.learn(elapsed, background.threshold());

    age += cv::Mat(size(), CV_8U, cv::Scalar(to_seconds(elapsed) / to_seconds(age_tick)));
    age &= hidden;
    if (!contours.empty() || !drops.empty()) absorb();
    earlier_learned = std::exchange(last_learned, picture);
    learned_at = time;
  }

  /// Makes ghosts, and things that have come to stay, part of the background.
  void absorb() {
    cv::Mat absorbed = above(age, to_seconds(absorb_after) / to_seconds(age_tick));
    for (const Contour& contour : contours) {
      if (is_ghost(contour)) paint_patch(absorbed, contour, 255);
    }
    if (!cv::hasNonZero(absorbed)) return;
    cv::dilate(absorbed, absorbed, {});
    // A drop lasts one frame, so the darker of two frames has none.
    background.absorb(drops.empty() ? picture : Miniature{cv::min(picture.luma, previous), picture.chroma}, absorbed);
    age.setTo(0, absorbed);
  }

  /// In the frame's own coordinates.
  void describe(Motion& motion) const {
    const cv::Point whole_shift = shift;
    for (const Contour& contour : contours) {
      const cv::Rect area = (cv::boundingRect(contour) + whole_shift) & cv::Rect({}, size());
      if (area.empty() || pixels_in(contour) < settings.min_area * moving.total()) continue;
      motion.blobs.push_back(box_of(area));
      motion.stirring = motion.stirring || is_stirring(contour);
    }
    std::ranges::stable_sort(motion.blobs, std::greater(), &Box::area);
    motion.blobs.resize(std::min(motion.blobs.size(), max_blobs));

    auto foreground = std::make_shared<Foreground>(media::Size{moving.cols, moving.rows});
    if (!contours.empty()) {
      const cv::Mat mask = shifted(moving, whole_shift);
      foreground->pixels.assign(mask.datastart, mask.dataend);
    }
    motion.foreground = std::move(foreground);
    motion.shake = {shake.from_usual_place().x / moving.cols, shake.from_usual_place().y / moving.rows};
  }
};

MotionDetector::MotionDetector(const config::Motion& settings) : state_(std::make_unique<State>(settings)) {}
MotionDetector::MotionDetector(MotionDetector&&) noexcept = default;
MotionDetector& MotionDetector::operator=(MotionDetector&&) noexcept = default;
MotionDetector::~MotionDetector() = default;

void MotionDetector::configure(const config::Motion& settings) {
  state_->settings = settings;
  state_->calm = false;
  if (!state_->picture.luma.empty()) state_->draw_masks();
}

Motion MotionDetector::detect(const media::Frame& frame) {
  // On AMD, Intel's IPP asks for the CPU's features at every call, which traps in a virtual machine. It is per thread.
  cv::ipp::setUseIPP(false);
  State& state = *state_;
  state.picture = {reduce_luma(frame)};
  if (state.age.size() != state.size()) {
    state.add_colour(frame);
    state.age.empty() ? state.restart(frame.time) : state.rescale(frame.time);
  }

  Motion motion;
  bool learning = false;
  state.contours.clear();
  if (state.stays_calm(frame)) {
    state.clear_at = frame.time;
  } else {
    state.add_colour(frame);
    state.align(frame.time);
    state.compare(frame.time);
    if (state.follow_scene(frame.time)) {
      motion.scene_changed = !state.changed_at || frame.time - *state.changed_at > scene_change_hold_off;
      state.changed_at = frame.time;
    }
    state.calm = !cv::hasNonZero(state.moving) && state.shake.from_usual_place() == cv::Point2f();
    learning = frame.time - state.learned_at >= learning_interval;
    state.remove_flutter(learning);
    state.outline();
  }
  motion.settling = state.changed_at && frame.time - *state.changed_at < settling_time;
  state.remove_rain(frame.time);
  state.describe(motion);

  if (learning) state.learn(frame.time);
  state.previous = state.picture.luma;
  return motion;
}

}  // namespace watchword::vision
