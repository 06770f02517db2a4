#pragma once

#include <span>

#include "config/settings/speech.hpp"
#include "speech/transcript.hpp"

namespace watchword::speech {

struct Cue {
  Span span;
  std::vector<std::string> lines;
  std::string speaker;
};

/// Whether a change of speaker is written into the text, for a format that has no other place for it.
enum class Names { apart, in_text };

/// Breaks the words into cues within the limits, by sense. No word is left out, and none lies more than a quarter of a
/// second outside its cue. Cues overlap only where two people speak at once.
std::vector<Cue> make_cues(std::span<const Segment> segments, const config::Subtitles& limits,
                           Names names = Names::apart);

}  // namespace watchword::speech
