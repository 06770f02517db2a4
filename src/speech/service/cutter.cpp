#include "speech/service/cutter.hpp"

#include <algorithm>
#include <numeric>

namespace watchword::speech {
namespace {

constexpr float pause_voice = 0.2F;

/// A full window is not cut before this frame.
constexpr std::size_t earliest_cut = Cutter::most_frames / 2;

}  // namespace

void Cutter::add(std::span<const float> frame, float probability) {
  if (frames_.size() == most_frames) cut(best_cut());
  samples_.insert(samples_.end(), frame.begin(), frame.end());
  frames_.push_back({probability, std::inner_product(frame.begin(), frame.end(), frame.begin(), 0.0F)});
  follow(frames_.size() - 1);
  if (speech_frames_ > 0 && frames_.size() >= speech_frames_ + spacing_.pause) cut(speech_frames_ + spacing_.after);
  if (speech_frames_ == 0 && frames_.size() > spacing_.before) drop(frames_.size() - spacing_.before);
}

void Cutter::finish() {
  if (speech_frames_ > 0) cut(std::min(speech_frames_ + spacing_.after, frames_.size()));
}

std::optional<Window> Cutter::take() {
  if (windows_.empty()) return std::nullopt;
  Window window = std::move(windows_.front());
  windows_.pop_front();
  return window;
}

void Cutter::follow(std::size_t index) {
  if (frames_[index].probability >= (speech_frames_ > 0 ? threshold_ * 2 / 3 : threshold_)) speech_frames_ = index + 1;
}

/// The middle of the longest pause, which is likeliest to lie between sentences. Of two alike, the later.
std::size_t Cutter::best_cut() const {
  constexpr std::size_t shortest_pause = 3;
  constexpr std::size_t frames_per_point = 40;
  std::size_t best = 0;
  std::size_t best_score = 0;
  std::size_t run = 0;
  for (std::size_t index = earliest_cut; index < frames_.size(); ++index) {
    run = frames_[index].probability < pause_voice ? run + 1 : 0;
    const std::size_t score = run + index / frames_per_point;
    if (run < shortest_pause || score < best_score) continue;
    best_score = score;
    best = index + 1 - run / 2;
  }
  return best > 0 ? best : faintest_frame();
}

/// The least speech-like place. The probability stays near 1 between words, so the level counts too.
std::size_t Cutter::faintest_frame() const {
  const auto strength = [&](std::size_t index) {
    float sum = 0;
    for (std::size_t near = index - 2; near < index + 2; ++near)
      sum += frames_[near].probability * frames_[near].energy;
    return sum;
  };
  std::size_t best = earliest_cut;
  for (std::size_t index = best; index + 2 < frames_.size(); ++index) {
    if (strength(index) <= strength(best)) best = index;
  }
  return best;
}

/// False for a click or a breath, which has neither a few sure frames nor many doubtful ones, and for utter silence.
bool Cutter::is_speech(std::size_t frames) const {
  const auto reaching = [&](float probability) {
    return std::count_if(frames_.begin(), frames_.begin() + frames,
                         [&](const Frame& frame) { return frame.probability >= probability && frame.energy > 0; });
  };
  return reaching(std::max(sure_voice, threshold_)) >= 3 || reaching(threshold_) >= 10;
}

Window Cutter::copy(std::size_t frames) const {
  const auto end = samples_.begin() + std::min(frames * frame_samples, samples_.size());
  Window window{first_sample_, {samples_.begin(), end}, std::vector<float>(frames)};
  for (std::size_t index = 0; index < frames; ++index) window.voice[index] = frames_[index].probability;
  return window;
}

void Cutter::cut(std::size_t frames) {
  if (is_speech(frames)) windows_.push_back(copy(frames));
  drop(frames);
  speech_frames_ = 0;
  for (std::size_t index = 0; index < frames_.size(); ++index) follow(index);
}

void Cutter::drop(std::size_t frames) {
  const std::size_t count = std::min(frames * frame_samples, samples_.size());
  samples_.erase(samples_.begin(), samples_.begin() + count);
  frames_.erase(frames_.begin(), frames_.begin() + frames);
  first_sample_ += count;
}

}  // namespace watchword::speech
