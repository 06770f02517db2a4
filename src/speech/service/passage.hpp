#pragma once

#include "speech/recognizer.hpp"
#include "speech/service/window.hpp"

namespace watchword::speech {

/// What a window says. Times count from the start of the whole sound.
struct Passage {
  std::string language;  ///< In which it was first decoded. A segment may have another.
  LanguageOdds odds;
  std::vector<Segment> segments;  ///< None is blank.
  std::vector<Span> uncovered;
};

/// It decodes again the speech that the text leaves out and, with full effort, any that is in another language.
/// `guidance.said_until` counts from the start of the whole sound.
Result<Passage> recognize_window(const Recognizer& recognizer, const Window& window, const Request& request,
                                 Guidance guidance, const std::stop_token& stop);

}  // namespace watchword::speech
