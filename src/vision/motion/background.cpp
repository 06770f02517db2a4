#include "vision/motion/background.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

namespace watchword::vision {
namespace {

constexpr Duration background_memory = std::chrono::seconds(4);
constexpr Duration noise_memory = std::chrono::seconds(10);
constexpr double noise_tolerance = 4;
constexpr double max_learned_tolerance = 60;
constexpr double edge_tolerance = 0.25;        // A share of the contrast around a pixel.
constexpr double chroma_edge_tolerance = 0.4;  // Encoders smear colour.
constexpr double full_contrast = 80;           // A picture that spans fewer levels gets a lower threshold.
constexpr double min_threshold_share = 0.25;

/// About `count` pixels, spread evenly. The masks may be larger than the planes.
std::vector<BrightnessPair> sample_pairs(const cv::Mat& mean, const cv::Mat& now, const cv::Mat& moving,
                                         const cv::Mat& ignored, double count) {
  const int step = std::max(1, static_cast<int>(std::sqrt(now.total() / count)));
  const int scale = std::min(moving.cols / now.cols, moving.rows / now.rows);
  std::vector<BrightnessPair> all;
  std::vector<BrightnessPair> still;
  for (int y = step / 2; y < now.rows; y += step) {
    for (int x = step / 2; x < now.cols; x += step) {
      if (ignored.at<std::uint8_t>(y * scale, x * scale) != 0) continue;
      all.push_back({mean.at<float>(y, x), static_cast<float>(now.at<std::uint8_t>(y, x))});
      if (moving.at<std::uint8_t>(y * scale, x * scale) == 0) still.push_back(all.back());
    }
  }
  return still.size() * 10 > all.size() ? still : all;
}

/// How many levels the picture spans. A lamp or a caption does not make a dark picture a bright one.
double contrast_of(const cv::Mat& luma) {
  double darkest = 0;
  double brightest = 0;
  cv::minMaxLoc(luma, &darkest, &brightest);
  return std::min(brightest - darkest, 2 * cv::mean(luma)[0] - darkest);
}

double threshold_share(double contrast) { return std::clamp(contrast / full_contrast, min_threshold_share, 1.0); }

cv::Mat share_of_edges(const cv::Mat& plane, double share) {
  cv::Mat edges;
  cv::morphologyEx(plane, edges, cv::MORPH_GRADIENT, {});
  edges.convertTo(edges, CV_8U, share);
  return edges;
}

double noise_floor(const Exposure& exposure) { return std::min(3.0 * exposure.noise, max_learned_tolerance); }

void raise_to(const cv::Mat& values, double least, cv::Mat& raised) {
  raised.create(values.size(), CV_8U);
  raised = std::floor(least);
  cv::max(raised, values, raised);
}

cv::Mat resized_mask(const cv::Mat& mask, cv::Size size) {
  cv::Mat resized;
  cv::resize(mask, resized, size);
  return resized;
}

void blend_in(const cv::Mat& now, const cv::Mat& expected, const cv::Mat& hidden, double rate, cv::Mat& mean) {
  cv::Mat target = now.clone();
  expected.copyTo(target, hidden);  // What is hidden still follows the exposure.
  cv::accumulateWeighted(target, mean, rate);
}

void copy_in(const cv::Mat& now, const Exposure& exposure, const cv::Mat& mask, cv::Mat& mean) {
  cv::Mat replacement;
  const double gain = std::max(exposure.gain, 0.1F);
  now.convertTo(replacement, CV_32F, 1 / gain, -exposure.offset / gain);
  replacement.copyTo(mean, mask);
}

}  // namespace

double threshold_for(const cv::Mat& luma, int threshold) { return threshold * threshold_share(contrast_of(luma)); }

Background::Background(const Miniature& picture) : noise_(cv::Mat::zeros(picture.luma.size(), CV_32F)) {
  picture.luma.convertTo(mean_.luma, CV_32F);
  for (const int i : {0, 1}) picture.chroma[i].convertTo(mean_.chroma[i], CV_32F);
  rescale(picture);
}

void Background::rescale(const Miniature& picture) {
  cv::resize(noise_, noise_, picture.luma.size());
  cv::resize(mean_.luma, mean_.luma, picture.luma.size(), 0, 0, cv::INTER_AREA);
  mean_.luma.convertTo(expected_.luma, CV_8U);
  for (const int i : {0, 1}) {
    cv::resize(mean_.chroma[i], mean_.chroma[i], picture.chroma[i].size(), 0, 0, cv::INTER_AREA);
    mean_.chroma[i].convertTo(expected_.chroma[i], CV_8U);
  }
  update_tolerance();
}

// Sharp edges get more room: the least shake of the camera changes them.
void Background::update_tolerance() {
  noise_.convertTo(tolerance_.luma, CV_8U, noise_tolerance);
  cv::max(tolerance_.luma, share_of_edges(expected_.luma, edge_tolerance), tolerance_.luma);
  cap(tolerance_.luma, max_learned_tolerance);
  for (const int i : {0, 1}) tolerance_.chroma[i] = share_of_edges(expected_.chroma[i], chroma_edge_tolerance);
  contrast_ = contrast_of(expected_.luma) / std::max(exposure_.gain, 0.1F);
}

void Background::expose(const Miniature& picture, const cv::Mat& moving, const cv::Mat& ignored, int threshold) {
  exposure_ = fit_exposure(sample_pairs(mean_.luma, picture.luma, moving, ignored, 500));
  mean_.luma.convertTo(expected_.luma, CV_8U, exposure_.gain, exposure_.offset);
  // The picture is judged by the higher of its two contrasts, so that a change of light lowers no threshold at once.
  const double contrast = contrast_ * std::max(exposure_.gain, 1.0F);
  threshold_ = std::max(threshold * threshold_share(contrast), noise_floor(exposure_));
  raise_to(tolerance_.luma, threshold_, limit_.luma);
  limit_.luma |= ignored;

  for (const int i : {0, 1}) {
    tints_[i] = fit_tint(sample_pairs(mean_.chroma[i], picture.chroma[i], moving, ignored, 60));
    mean_.chroma[i].convertTo(expected_.chroma[i], CV_8U, tints_[i].gain, tints_[i].offset);
    raise_to(tolerance_.chroma[i], std::max<double>(threshold, noise_floor(tints_[i])), limit_.chroma[i]);
  }
}

void Background::subtract(const Miniature& picture, const cv::Mat& ignored, cv::Mat& moving) {
  cv::absdiff(picture.luma, expected_.luma, difference_);
  cv::compare(difference_, limit_.luma, moving, cv::CMP_GT);
  if (cv::hasNonZero(moving)) cv::medianBlur(moving, moving, 3);
  if (picture.chroma[0].empty()) return;

  std::array<cv::Mat, 2> excess;
  for (const int i : {0, 1}) {
    cv::absdiff(picture.chroma[i], expected_.chroma[i], excess[i]);
    cv::subtract(excess[i], limit_.chroma[i], excess[i]);
  }
  cv::Mat coloured = above(excess[0] | excess[1], 0);
  if (!cv::hasNonZero(coloured)) return;
  const cv::Rect area = (cv::boundingRect(coloured) - cv::Point(1, 1) + cv::Size(2, 2)) & cv::Rect({}, coloured.size());
  const cv::Rect enlarged =
      cv::Rect(area.tl() * chroma_reduction, area.size() * chroma_reduction) & cv::Rect({}, moving.size());
  // Colour bleeds past a thing's outline, so only the inside counts.
  moving(enlarged) |= above(resized_mask(coloured(area), enlarged.size()), 250) & ~ignored(enlarged);
}

void Background::learn(const Miniature& picture, const cv::Mat& hidden, Duration elapsed) {
  const double rate = learning_rate(elapsed, background_memory);
  blend_in(picture.luma, expected_.luma, hidden, rate, mean_.luma);
  const cv::Mat hidden_chroma = resized_mask(hidden, picture.chroma[0].size());
  for (const int i : {0, 1}) blend_in(picture.chroma[i], expected_.chroma[i], hidden_chroma, rate, mean_.chroma[i]);

  cv::Mat bounded;
  raise_to(tolerance_.luma, threshold_, bounded);
  cv::min(difference_, bounded, bounded);
  cv::accumulateWeighted(bounded, noise_, learning_rate(elapsed, noise_memory), ~hidden);
  update_tolerance();
}

void Background::absorb(const Miniature& picture, const cv::Mat& mask) {
  copy_in(picture.luma, exposure_, mask, mean_.luma);
  const cv::Mat chroma_mask = resized_mask(mask, picture.chroma[0].size());
  for (const int i : {0, 1}) copy_in(picture.chroma[i], tints_[i], chroma_mask, mean_.chroma[i]);
}

}  // namespace watchword::vision
