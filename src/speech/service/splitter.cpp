#include "speech/service/splitter.hpp"

#include <algorithm>

namespace watchword::speech {

Splitter::Splitter(const VoiceModel& model, Pace pace, float threshold)
    : detector_(model),
      cutter_(pace == Pace::file ? file_spacing : live_spacing, threshold),
      block_((pace == Pace::file ? 16 : 4) * frame_samples) {}

void Splitter::add(std::span<const float> samples) {
  if (heard_ > 0) samples_ = std::vector(samples_.begin() + std::exchange(heard_, 0), samples_.end());
  samples_.insert(samples_.end(), samples.begin(), samples.end());
  added_ += std::ssize(samples);
}

Result<std::optional<Window>> Splitter::next() {
  while (!cutter_.has_window() && unheard().size() >= (ended_ ? 1 : block_)) {
    const auto heard = detector_.hear(unheard().first(std::min(block_, unheard().size())));
    if (!heard) return std::unexpected(heard.error());
    pass(*heard);
  }
  if (ended_ && unheard().empty() && !std::exchange(flushed_, true)) cutter_.finish();
  return cutter_.take();
}

void Splitter::pass(std::span<const float> probabilities) {
  for (const float probability : probabilities) {
    const auto frame = unheard().first(std::min(frame_samples, unheard().size()));
    cutter_.add(frame, probability);
    heard_ += frame.size();
  }
}

}  // namespace watchword::speech
