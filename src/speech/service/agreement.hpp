#pragma once

#include "speech/service/passage.hpp"

namespace watchword::speech {

/// Decides which words of live sound are final: those on which two guesses in a row agree. Later decoding goes on from
/// them, so they never change. One caller at a time.
class Agreement {
 public:
  /// What a window is to be decoded with. A copy may be used on another thread.
  struct Plan {
    Duration from{};
    std::vector<Word> said;
    std::string language;
    std::vector<Word> earlier;  ///< The final words before `said`, whose sound is gone.

    /// Cuts off the sound that is no longer needed. Empty if all of the window is final already.
    std::optional<Guidance> prepare(Window& window, Effort effort) const;
  };

  const Plan& plan() const { return plan_; }

  /// Takes the words that are now final out of `guess`, and gives them.
  std::vector<Segment> take_guess(const Window& window, Passage& guess);

  /// `passage` has the utterance's last words, and loses any that repeat those before.
  void end_utterance(const Window& window, Passage& passage);

 private:
  void drop_stray_start(Passage& passage) const;
  bool knows_language(const Window& window, const Passage& guess) const;
  void forget_old_words();
  void remember(std::span<const Word> words);

  Plan plan_;
  std::vector<Word> guessed_;  ///< After the final ones.
};

}  // namespace watchword::speech
