#pragma once

#include <string>
#include <vector>

#include "speech/service/urgency.hpp"

/// All text here is valid UTF-8. A word's or segment's text keeps its leading space, so that texts join by addition.
namespace watchword::speech {

/// What a client asks of one piece of sound.
struct Request {
  std::string language;    ///< A code such as "en". Empty to detect it.
  std::string prompt;      ///< Text that is taken to come before the sound: names, spellings, style.
  float temperature = 0;   ///< Of the first try, from 0 to 1.
  bool translate = false;  ///< Into English.
  bool words = false;      ///< Also find the time of each word.
  Urgency urgency;
  bool many_speakers = false;  ///< A stream detects the language of each utterance, and not only of the first.
};

struct Word {
  Duration start{};
  Duration end{};
  std::string text;
  float probability = 0;
};

struct Segment {
  Duration start{};
  Duration end{};
  std::string text;
  std::vector<Word> words;  ///< Empty unless they were asked for.
  std::vector<int> tokens;
  float temperature = 0;
  float mean_log_probability = 0;
  float compression_ratio = 0;
  float no_speech_probability = 0;
};

struct Transcript {
  std::string language;  ///< The code of what was spoken. Empty when nothing was, and none was given.
  Duration duration{};
  std::vector<Segment> segments;
  std::vector<std::string> warnings;  ///< Such as that the file was cut off.
};

}  // namespace watchword::speech
