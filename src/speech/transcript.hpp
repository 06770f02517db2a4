#pragma once

#include <optional>
#include <string>
#include <vector>

#include "speech/service/urgency.hpp"

/// All text here is valid UTF-8. A word's or segment's text keeps its leading space, so that texts join by addition.
namespace watchword::speech {

/// A few seconds of someone who is to be called by name.
struct VoiceSample {
  std::string name;
  std::string file;  ///< The bytes of a sound file.
};

/// What a client asks of one piece of sound.
struct Request {
  static constexpr int most_beams = 8;
  static constexpr int most_speakers = 64;
  static constexpr std::size_t most_keywords = 2000;

  std::string language;    ///< A code such as "en". Empty to detect it.
  std::string prompt;      ///< Text that is taken to come before the sound: names, spellings, style.
  float temperature = 0;   ///< Of the first try, from 0 to 1.
  bool translate = false;  ///< Into English.
  bool words = false;      ///< Whether the client is shown the time of each word.
  Urgency urgency;
  std::vector<std::string> languages;  ///< Those that may be detected. Empty for all.
  std::vector<std::string> keywords;
  int beams = 1;
  std::string model;  ///< Empty for the configured one.
  std::string track;  ///< A sound track's number, from 1, or its language. Empty for the file's default.
  std::optional<float> voice_threshold;
  std::optional<int> speakers;  ///< How many there are, or zero to find that out. Absent for no labels.
  std::vector<VoiceSample> voices;
};

struct Span {
  Duration start{};
  Duration end{};

  Duration length() const { return end - start; }
};

struct Word {
  Duration start{};
  Duration end{};
  std::string text;
  float probability = 0;
  std::vector<int> tokens;

  Duration middle() const { return (start + end) / 2; }
};

struct Segment {
  Duration start{};
  Duration end{};
  std::string text;
  std::vector<Word> words;
  float temperature = 0;
  float mean_log_probability = 0;
  float compression_ratio = 0;
  float no_speech_probability = 0;
  std::string language;        ///< The code of what was spoken.
  std::string speaker;         ///< Empty unless speakers were asked for.
  std::optional<int> channel;  ///< From 0, where the channels hold different sound.
};

struct SpeakerTurn {
  Span span;
  std::string speaker;
};

struct Transcript {
  std::string language;  ///< The code of what was spoken most. Empty when nothing was, and none was given.
  Duration duration{};
  std::vector<Segment> segments;
  std::vector<std::string> warnings;  ///< Such as that the file was cut off.
  std::vector<Span> uncovered;        ///< Speech for which no words were found.
  std::vector<SpeakerTurn> turns;
};

}  // namespace watchword::speech
