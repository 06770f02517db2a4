#pragma once

#include <span>

#include "base/words.hpp"
#include "speech/transcript.hpp"

namespace watchword::audio {

/// Finds watchwords in one stream's utterances. A phrase may run over a short pause. One caller at a time.
class Spotter {
 public:
  struct Hit {
    std::string watchword;  ///< As it was configured.
    Duration start;
    Duration end;
  };

  /// In the order in which they were said.
  std::vector<Hit> hear(std::span<const speech::Word> words, std::span<const std::string> watchwords);

 private:
  struct Span {
    Duration start;
    Duration end;
  };

  std::vector<std::string> said_;  ///< Folded.
  std::vector<Span> spans_;
};

}  // namespace watchword::audio
