#include "vision/motion/shake.hpp"

#include <algorithm>
#include <cmath>

namespace watchword::vision {
namespace {

constexpr int edge_grid = 14;
constexpr std::size_t min_edges = edge_grid * edge_grid / 5;
constexpr double max_shift_share = 0.06;  // From one end of a swing to the other.
constexpr Duration shake_hold = std::chrono::seconds(2);
constexpr Duration steady_interval = std::chrono::milliseconds(90);
constexpr Duration usual_place_memory = std::chrono::seconds(10);

// Misfits, from 0 where every edge is in its place to 1 where none is.
constexpr float steady_misfit = 0.2F;
constexpr float max_misfit = 0.55F;

int max_shift_in(const cv::Mat& picture) { return cvCeil(max_shift_share * std::sqrt(picture.total())); }

int step_across(const cv::Mat& picture, cv::Point at, cv::Point across) {
  return picture.at<std::uint8_t>(at + across) - picture.at<std::uint8_t>(at - across);
}

float interpolate(const cv::Mat& picture, cv::Point2f at) {
  const int x = cvFloor(at.x);
  const int y = cvFloor(at.y);
  const auto along = [&](const std::uint8_t* row) { return row[x] + (at.x - x) * (row[x + 1] - row[x]); };
  const float upper = along(picture.ptr(y));
  return upper + (at.y - y) * (along(picture.ptr(y + 1)) - upper);
}

/// An edge's pixel and its two sides, as the background has them.
struct EdgeProfile {
  std::array<cv::Point, 3> points;
  std::array<float, 3> levels;
  float weight = 0;  ///< One over its step.
};

/// Each edge counts for at most 1, so hidden ones do not pull. Stops early once the misfit is over `enough`.
template <class Read>
float misfit_of(const std::vector<EdgeProfile>& profiles, Read read, float enough = 1) {
  float total = 0;
  for (const EdgeProfile& profile : profiles) {
    float error = 0;
    for (const int i : {0, 1, 2}) error += std::abs(read(profile.points[i]) - profile.levels[i]);
    total += std::min(error * profile.weight, 1.0F);
    if (total > enough * profiles.size()) break;
  }
  return total / profiles.size();
}

/// Tries every whole shift on some of the edges.
cv::Point best_whole_shift(const std::vector<EdgeProfile>& profiles, const cv::Mat& picture, int reach) {
  std::vector<EdgeProfile> some;
  for (std::size_t i = 0; i < profiles.size(); i += profiles.size() / min_edges) some.push_back(profiles[i]);
  cv::Point best;
  float least = 1;
  for (int y = -reach; y <= reach; ++y) {
    for (int x = -reach; x <= reach; ++x) {
      const cv::Point shift(x, y);
      const float misfit = misfit_of(some, [&](cv::Point at) { return picture.at<std::uint8_t>(at + shift); }, least);
      if (misfit < least) std::tie(least, best) = std::pair(misfit, shift);
    }
  }
  return best;
}

cv::Point2f find_shift(const std::vector<EdgeProfile>& profiles, const cv::Mat& picture, bool shaking) {
  const auto misfit_at = [&](cv::Point2f shift) {
    return misfit_of(profiles, [&](cv::Point at) { return interpolate(picture, cv::Point2f(at) + shift); });
  };
  const float unshifted = misfit_of(profiles, [&](cv::Point at) { return picture.at<std::uint8_t>(at); });
  if (!shaking && unshifted < steady_misfit) return {};

  // A swing passes through small shifts too, so a camera that has been steady is spared the wide search.
  cv::Point2f best =
      best_whole_shift(profiles, picture, shaking ? max_shift_in(picture) : (max_shift_in(picture) + 1) / 2);
  float least = misfit_at(best);
  for (const float step : {0.5F, 0.25F, 0.125F}) {
    for (const cv::Point2f move : {cv::Point2f(step, 0), {-step, 0}, {0, step}, {0, -step}}) {
      const float misfit = misfit_at(best + move);
      if (misfit < least) std::tie(least, best) = std::pair(misfit, best + move);
    }
  }
  // It takes clear evidence to call a camera shaky, and little to go on.
  return least < max_misfit && least < (shaking ? 0.9F : 0.6F) * unshifted ? best : cv::Point2f();
}

}  // namespace

void Shake::choose_edges(const cv::Mat& background, const cv::Mat& ignored, double threshold) {
  edges_.clear();
  const int margin = max_shift_in(background) + 3;
  const cv::Size part((background.cols - 2 * margin) / edge_grid, (background.rows - 2 * margin) / edge_grid);
  for (int i = 0; i < edge_grid * edge_grid; ++i) {
    const cv::Point corner(margin + i % edge_grid * part.width, margin + i / edge_grid * part.height);
    // Upright and level edges take turns, since each tells of one direction only.
    const cv::Point across = (i + i / edge_grid) % 2 == 0 ? cv::Point(1, 0) : cv::Point(0, 1);
    Edge best{.across = across};
    int steepest = 0;
    for (int y = corner.y; y < corner.y + part.height; y += 2) {
      for (int x = corner.x; x < corner.x + part.width; x += 2) {
        const int step = std::abs(step_across(background, {x, y}, across));
        if (step > steepest && ignored.at<std::uint8_t>(y, x) == 0)
          std::tie(steepest, best.at) = std::pair(step, cv::Point(x, y));
      }
    }
    if (steepest > threshold) edges_.push_back(best);
  }
}

cv::Point2f Shake::measure(const cv::Mat& picture, const cv::Mat& background, MediaTime time) {
  // Water and crowds hide edges for good, so a camera that has been steady is not searched in every frame.
  if (!shaking_since_ && time >= measured_at_ && time - measured_at_ < steady_interval) return {};
  std::vector<EdgeProfile> profiles;
  profiles.reserve(edges_.size());
  for (const auto& [at, across] : edges_) {
    EdgeProfile profile{.points = {at - across, at, at + across}};
    for (const int i : {0, 1, 2}) profile.levels[i] = background.at<std::uint8_t>(profile.points[i]);
    profile.weight = 1 / std::max(std::abs(profile.levels[2] - profile.levels[0]), 1.0F);
    profiles.push_back(profile);
  }
  if (time - shaken_at_ > shake_hold && shift_ == cv::Point2f()) shaking_since_.reset();
  shift_ = profiles.size() < min_edges ? cv::Point2f() : find_shift(profiles, picture, shaking_since_.has_value());

  if (shift_ != cv::Point2f()) {
    shaken_at_ = time;
    if (!shaking_since_) shaking_since_ = time;
  }
  if (shaking_since_) {
    const Duration memory = std::min<Duration>(time - *shaking_since_ + shake_hold, usual_place_memory);
    usual_ += (shift_ - usual_) * learning_rate(std::min<Duration>(time - measured_at_, shake_hold / 2), memory);
  } else {
    usual_ = {};
  }
  if (cv::norm(shift_ - resting_at_) > 0.5) std::tie(resting_at_, resting_since_) = std::pair(shift_, time);
  measured_at_ = time;
  return shift_;
}

bool Shake::displaced(MediaTime time) const {
  return cv::norm(shift_) > 0.5 && time - resting_since_ > usual_place_memory;
}

double Shake::edges_kept(const cv::Mat& picture, const cv::Mat& background) const {
  const auto kept = std::ranges::count_if(edges_, [&](const Edge& edge) {
    const int usual = step_across(background, edge.at, edge.across);
    return 4 * step_across(picture, edge.at, edge.across) * usual > usual * usual;
  });
  return edges_.empty() ? 0 : static_cast<double>(kept) / edges_.size();
}

}  // namespace watchword::vision
