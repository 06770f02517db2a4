#include "vision/motion/stillness.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "vision/motion/background.hpp"

namespace watchword::vision {
namespace {

constexpr double doubt_share = 0.6;  // Of the threshold for motion.
constexpr double noise_margin = 5;
constexpr double most_threshold_share = 1.5;  // Noise that needs more than this could hide a thing.
constexpr double most_excused_share = 0.02;

/// The mean difference in a typical part of the picture, which a moving thing does not raise.
double typical_difference(const cv::Mat& difference) {
  constexpr int parts = 4;
  std::vector<float> means;
  for (int part = 0; part < parts * parts; ++part) {
    const int row = part / parts;
    const int column = part % parts;
    const cv::Mat area =
        difference(cv::Range(difference.rows * row / parts, difference.rows * (row + 1) / parts),
                   cv::Range(difference.cols * column / parts, difference.cols * (column + 1) / parts));
    means.push_back(area.empty() ? 0.0F : static_cast<float>(cv::mean(area)[0]));
  }
  return take_quantile(means, 0.5F);
}

/// Noise passes the limit in single pixels, and a thing in several that lie together.
struct Cluster {
  int side;
  int pixels;
};

/// Empty if no place has changed.
cv::Mat changed_places(const cv::Mat& before, const cv::Mat& now, std::optional<int> blank, double threshold,
                       Cluster cluster, const cv::Mat& ignored) {
  cv::Mat difference;
  cv::absdiff(before, now, difference);
  if (blank) {
    cv::Mat from_blank;
    cv::absdiff(cv::Mat(now.size(), CV_8U, cv::Scalar(*blank)), now, from_blank);
    cv::min(difference, from_blank, difference);
  }
  double most = 0;
  cv::minMaxLoc(difference, nullptr, &most);
  if (most <= doubt_share * threshold) return {};
  const double limit = std::clamp(noise_margin * typical_difference(difference), doubt_share * threshold,
                                  most_threshold_share * threshold);
  cv::Mat changed = above(difference, limit);
  if (!ignored.empty()) cv::subtract(changed, ignored, changed);
  if (cv::countNonZero(changed) < cluster.pixels) return {};
  cv::blur(changed, changed, {cluster.side, cluster.side});
  changed = above(changed, 255 * (cluster.pixels - 0.5) / (cluster.side * cluster.side));
  return cv::hasNonZero(changed) ? changed : cv::Mat();
}

Miniature miniature_of(const media::Frame& frame) {
  cv::ipp::setUseIPP(false);  // See MotionDetector::detect().
  Miniature picture{reduce_luma(frame)};
  picture.chroma = reduce_chroma(frame, picture.luma.size());
  return picture;
}

}  // namespace

struct Stillness::State {
  config::Motion settings;
  double threshold = 0;
  Miniature keyframe;
  Miniature last;
  Miniature marked;
  cv::Mat change;  // The last that was found.
  cv::Mat excused;
  cv::Mat ignored;  // That, and the masks.
  cv::Mat ignored_chroma;

  void draw_ignored() {
    if (excused.size() != keyframe.luma.size()) excused = cv::Mat::zeros(keyframe.luma.size(), CV_8U);
    ignored = excused.clone();
    paint_masks(settings.masks, ignored);
    cv::resize(ignored, ignored_chroma, keyframe.chroma[0].size(), 0, 0, cv::INTER_NEAREST);
  }

  /// Empty for none.
  cv::Mat change_between(const Miniature& before, const Miniature& now, std::optional<int> blank) const {
    if (before.luma.size() != now.luma.size()) return {now.luma.size(), CV_8U, cv::Scalar(255)};
    cv::Mat found = changed_places(before.luma, now.luma, blank, threshold, {5, 5}, ignored);
    for (int plane = 0; plane < 2 && found.empty(); ++plane) {
      found = changed_places(before.chroma.at(plane), now.chroma.at(plane), blank, settings.threshold, {3, 2},
                             ignored_chroma);
      if (!found.empty()) cv::resize(found, found, now.luma.size(), 0, 0, cv::INTER_NEAREST);
    }
    return found;
  }
};

Stillness::Stillness() : state_(std::make_unique<State>()) {}

Stillness::~Stillness() = default;

void Stillness::begin(const config::Vision& settings) {
  state_->settings = settings.motion;
  std::ranges::copy(settings.privacy_masks, std::back_inserter(state_->settings.masks));
  state_->keyframe = {};
  state_->change = cv::Mat();
}

bool Stillness::holds_at_keyframe(const media::Frame& frame) {
  State& state = *state_;
  state.last = miniature_of(frame);
  const Miniature before = std::exchange(state.keyframe, state.last);
  state.threshold = threshold_for(state.last.luma, state.settings.threshold);
  if (before.luma.empty()) {
    state.draw_ignored();
    return true;
  }
  state.change = state.change_between(before, state.last, std::nullopt);
  return state.change.empty();
}

bool Stillness::holds_at_sample(const media::Frame& frame, std::optional<int> blank) {
  State& state = *state_;
  const Miniature before = std::exchange(state.last, miniature_of(frame));
  state.change = state.change_between(before, state.last, blank);
  return state.change.empty();
}

bool Stillness::excuse_change() {
  State& state = *state_;
  if (state.change.empty() || state.change.size() != state.excused.size()) return false;
  cv::Mat wider;
  cv::dilate(state.change, wider, cv::Mat::ones(7, 7, CV_8U));
  wider |= state.excused;
  const bool fits = cv::countNonZero(wider) <= most_excused_share * static_cast<double>(wider.total());
  state.excused = fits ? wider : cv::Mat();
  return fits;
}

bool Stillness::is_as_marked() const {
  return !state_->marked.luma.empty() && state_->change_between(state_->marked, state_->keyframe, std::nullopt).empty();
}

void Stillness::mark() { state_->marked = state_->keyframe; }

}  // namespace watchword::vision
