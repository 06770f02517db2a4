#include "speech/service/splitter.hpp"

#include <algorithm>

namespace watchword::speech {

Splitter::Splitter(const VoiceModel& model, Pace pace)
    : model_(model),
      detector_(model),
      cutter_(pace == Pace::file ? file_spacing : live_spacing),
      block_((pace == Pace::file ? 16 : 4) * frame_samples),
      may_skip_(pace == Pace::file) {}

void Splitter::add(std::span<const float> samples) {
  if (heard_ > 0) samples_ = std::vector(samples_.begin() + std::exchange(heard_, 0), samples_.end());
  samples_.insert(samples_.end(), samples.begin(), samples.end());
  added_ += std::ssize(samples);
}

Result<std::optional<Window>> Splitter::next() {
  while (!cutter_.has_window() && unheard().size() >= (ended_ ? 1 : block_)) {
    const Result<> heard = hear_block().and_then([&] { return skip_middle_of_clip(); });
    if (!heard) return std::unexpected(heard.error());
  }
  if (ended_ && unheard().empty() && !std::exchange(flushed_, true)) cutter_.finish();
  return cutter_.take();
}

Result<> Splitter::hear_block() {
  return detector_.hear(unheard().first(std::min(block_, unheard().size())))
      .transform([&](const std::vector<float>& probabilities) { pass(probabilities); });
}

/// A clip that fits one window, and has speech up to its end, goes whole once its first speech is found. Listening to
/// the rest would cost a tenth as much as a small model's recognition.
Result<> Splitter::skip_middle_of_clip() {
  constexpr std::size_t tail = 40 * frame_samples;
  if (!may_skip_ || !ended_ || !cutter_.has_speech()) return {};
  may_skip_ = false;
  if (added() > duration_of(Cutter::most_frames * frame_samples) || unheard().size() <= tail) return {};
  return VoiceDetector(model_).hear(unheard().last(tail)).transform([&](const std::vector<float>& probabilities) {
    if (std::ranges::max(probabilities) < 0.5F) return;
    pass(std::vector<float>((unheard().size() + frame_samples - 1) / frame_samples, 1));
  });
}

void Splitter::pass(std::span<const float> probabilities) {
  for (const float probability : probabilities) {
    const auto frame = unheard().first(std::min(frame_samples, unheard().size()));
    cutter_.add(frame, probability);
    heard_ += frame.size();
  }
}

}  // namespace watchword::speech
