#include "speech/service/window.hpp"

#include <algorithm>

#include "media/pcm_format.hpp"

namespace watchword::speech {

static_assert(duration_of(media::speech_rate) == std::chrono::seconds(1));

std::size_t Window::frame_at(Duration time) const {
  if (time >= end()) return voice.size();
  return std::clamp<std::int64_t>((time - start() + frame_duration / 2) / frame_duration, 0, std::ssize(voice));
}

Window Window::slice(Span span) const {
  const std::size_t first = frame_at(span.start);
  const std::size_t last = std::max(first, frame_at(span.end));
  const auto sample = [&](std::size_t frame) {
    return samples.begin() + std::min(frame * frame_samples, samples.size());
  };
  return {first_sample + (sample(first) - samples.begin()),
          {sample(first), sample(last)},
          {voice.begin() + first, voice.begin() + last},
          channel};
}

Duration Window::voiced(Span span, float least) const {
  const std::size_t first = frame_at(span.start);
  return frame_duration * std::count_if(voice.begin() + first, voice.begin() + std::max(first, frame_at(span.end)),
                                        [&](float probability) { return probability >= least; });
}

std::vector<Span> Window::runs(float least, Duration pause) const {
  std::vector<Span> found;
  for (std::int64_t frame = 0; frame < std::ssize(voice); ++frame) {
    if (voice[frame] < least) continue;
    const Duration time = start() + frame * frame_duration;
    if (found.empty() || time - found.back().end >= pause) found.push_back({time});
    found.back().end = std::min(time + frame_duration, end());
  }
  return found;
}

}  // namespace watchword::speech
