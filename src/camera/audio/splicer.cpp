#include "camera/audio/splicer.hpp"

#include <algorithm>

#include "media/pcm_format.hpp"

namespace watchword::audio {
namespace {

using namespace std::chrono_literals;

constexpr Duration jitter = 60ms;
constexpr Duration utterance_break = 1s;

/// Well past what the recogniser holds unanswered.
constexpr Duration remembered = 3min;

}  // namespace

void SoundSplicer::add(std::span<const float> samples, MediaTime time) {
  if (samples.empty()) return;
  const Duration gap = paused_ ? Duration() : time - locate(length());
  if (gap > 5 * jitter) add_silence(std::min(gap, utterance_break));
  if (std::exchange(paused_, false) || std::chrono::abs(gap) > jitter) splices_.push_back({length(), time});
  while (splices_.size() > 1 && splices_[1].offset < length() - remembered) splices_.pop_front();
  untaken_.insert(untaken_.end(), samples.begin(), samples.end());
  samples_ += std::ssize(samples);
}

void SoundSplicer::pause() {
  if (!std::exchange(paused_, true)) add_silence(utterance_break);
}

MediaTime SoundSplicer::locate(Duration offset) const {
  // The recogniser may place a word a little before its sound, which must not move it to the gap's other side.
  const auto next = std::ranges::upper_bound(splices_, offset + utterance_break / 2, {}, &Splice::offset);
  const Splice& splice = next == splices_.begin() ? *next : *std::prev(next);
  return splice.time + (offset - splice.offset);
}

Duration SoundSplicer::length() const { return Duration(samples_ * 1'000'000 / media::speech_rate); }

void SoundSplicer::add_silence(Duration duration) {
  const std::int64_t count = duration.count() * media::speech_rate / 1'000'000;
  untaken_.resize(untaken_.size() + count);
  samples_ += count;
}

}  // namespace watchword::audio
