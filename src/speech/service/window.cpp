#include "speech/service/window.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "media/pcm_format.hpp"

namespace watchword::speech {
namespace {

static_assert(duration_of(media::speech_rate) == std::chrono::seconds(1));

/// Whisper's features depend on the level. Sound of an ordinary level is left as it is.
void raise_quiet_sound(std::vector<float>& samples) {
  constexpr double quiet = 0.01;
  constexpr double ordinary = 0.05;
  double energy = 0;
  for (const float sample : samples) energy += sample * sample;
  const double level = std::sqrt(energy / static_cast<double>(samples.size()));
  if (!(level > 0 && level < quiet)) return;
  for (float& sample : samples) sample = static_cast<float>(std::clamp(sample * ordinary / level, -1.0, 1.0));
}

}  // namespace

Result<Passage> recognize_window(const Recognizer& recognizer, Window window, const Request& request,
                                 Recognizer::Effort effort, std::stop_token stop) {
  raise_quiet_sound(window.samples);
  Result<Transcript> transcript = recognizer.recognize(window.samples, request, effort, std::move(stop));
  if (!transcript) return std::unexpected(transcript.error());
  std::erase_if(transcript->segments, [](const Segment& segment) { return trim(segment.text).empty(); });
  const auto shift = [&](auto& timed) {
    timed.start += window.start();
    timed.end += window.start();
  };
  for (Segment& segment : transcript->segments) {
    shift(segment);
    std::ranges::for_each(segment.words, shift);
  }
  transcript->duration = window.end();
  const bool tells_language = !transcript->segments.empty() && window.voiced >= std::chrono::seconds(2);
  return Passage{std::move(*transcript), tells_language};
}

}  // namespace watchword::speech
