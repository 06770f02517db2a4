#pragma once

#include <span>
#include <vector>

#include "speech/engines/whisper/tokenizer.hpp"
#include "speech/transcript.hpp"

namespace watchword::whisper {

/// A token, and the positions that the alignment gave it.
struct TimedToken {
  int token = 0;
  float log_probability = 0;
  int start = 0;
  int end = 0;
  int peak = 0;  ///< Between the two, where its attention is greatest.
};

/// Joins tokens into words, and words into segments which are sentences, cut shorter where they are long.
/// Sets their times, text and words. `loud` has an entry for each position.
std::vector<speech::Segment> to_segments(std::span<const TimedToken> tokens, const Tokenizer& tokenizer,
                                         const std::vector<bool>& loud);

}  // namespace watchword::whisper
