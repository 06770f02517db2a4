#pragma once

#include "speech/engines/whisper/tokenizer.hpp"

namespace watchword::whisper {

/// Finds the words of a text that sound like one of some terms.
class Vocabulary {
 public:
  /// A term that may be what the tokens from `first` to `end` stand for.
  struct Candidate {
    std::size_t first = 0;
    std::size_t end = 0;
    std::vector<int> tokens;
    float allowance = 0;  ///< By how much less likely the model may find it, in the log of a probability.
  };

  /// `tokenizer` must outlive it.
  Vocabulary(std::span<const std::string> terms, const Tokenizer& tokenizer);

  /// The last in the text come first. Words that are a term already give none.
  std::vector<Candidate> candidates(std::span<const int> tokens) const;

 private:
  struct Term {
    std::string text;
    std::u32string sounds;
  };

  bool begins_word(std::span<const int> tokens, std::size_t at) const;

  const Tokenizer& tokenizer_;
  std::vector<Term> terms_;
  std::size_t longest_ = 0;
};

/// From 0 for texts that sound the same to 1 for those that share nothing. It knows spelling in Latin letters, and
/// compares other scripts by their characters.
float sound_distance(std::string_view first, std::string_view second);

}  // namespace watchword::whisper
