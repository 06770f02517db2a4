#pragma once

#include "speech/transcript.hpp"

namespace watchword::speech {

/// How much room text takes on a line, and how long it takes to read, both in Latin characters.
struct TextSize {
  double width = 0;
  double reading = 0;
};

TextSize size_of(std::string_view text);

/// How badly a break between two words parts what belongs together: 0 after a sentence, and about 10 after "the".
double break_cost(const Word& before, const Word& after);

}  // namespace watchword::speech
