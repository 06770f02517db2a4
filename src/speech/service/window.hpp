#pragma once

#include <cstdint>
#include <vector>

#include "speech/recognizer.hpp"

namespace watchword::speech {

constexpr Duration duration_of(std::int64_t samples) { return Duration(samples * 125 / 2); }

/// A stretch of a sound that holds speech, and fits the recognizer.
struct Window {
  std::int64_t first_sample = 0;
  std::vector<float> samples;
  Duration voiced{};  ///< How much of it is speech.

  Duration start() const { return duration_of(first_sample); }
  Duration end() const { return duration_of(first_sample + std::ssize(samples)); }
};

/// What a window says.
struct Passage {
  Transcript transcript;        ///< Times count from the start of the whole sound. No segment is blank.
  bool tells_language = false;  ///< A word or two are not enough to go by.
};

Result<Passage> recognize_window(const Recognizer& recognizer, Window window, const Request& request,
                                 Recognizer::Effort effort, std::stop_token stop);

}  // namespace watchword::speech
