#include "speech/subtitles/formats.hpp"

#include <nlohmann/json.hpp>

#include "base/number.hpp"
#include "base/text.hpp"

namespace watchword::speech {
namespace {

/// Each run of spaces and control characters becomes one space.
std::string one_line(std::string_view text) {
  std::string line;
  for (const char letter : text) {
    const bool blank = static_cast<unsigned char>(letter) <= ' ';
    if (!blank || !line.ends_with(' ')) line += blank ? ' ' : letter;
  }
  return std::string(trim(line));
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string cue_time(Duration time, char decimal_mark) {
  const std::int64_t total = std::chrono::round<std::chrono::milliseconds>(time).count();
  return formatted("{:02}:{:02}:{:02}{}{:03}", total / 3'600'000, total / 60'000 % 60, total / 1000 % 60, decimal_mark,
                   total % 1000);
}

/// Players drop a cue that does not end after it starts.
std::string cue_times(const Segment& segment, char decimal_mark) {
  const Duration end = std::max(segment.end, segment.start + std::chrono::milliseconds(10));
  return cue_time(segment.start, decimal_mark) + " --> " + cue_time(end, decimal_mark);
}

double json_seconds(Duration time) { return rounded(to_seconds(time), 3); }

/// JSON has no infinity.
double json_figure(float value) { return std::isfinite(value) ? rounded(value, 4) : 0; }

struct NumberedSegment {
  std::size_t id = 0;
  Segment segment;
};

void describe_segment(JsonObject& out, const NumberedSegment& numbered) {
  const Segment& segment = numbered.segment;
  out.name("Segment");
  out.add("id", numbered.id);
  out.add("seek", segment.start / std::chrono::milliseconds(10));
  out.add("start", json_seconds(segment.start));
  out.add("end", json_seconds(segment.end));
  out.add("text", segment.text);
  out.add("tokens", segment.tokens);
  out.add("temperature", json_figure(segment.temperature));
  out.add("avg_logprob", json_figure(segment.mean_log_probability));
  out.add("compression_ratio", json_figure(segment.compression_ratio));
  out.add("no_speech_prob", json_figure(segment.no_speech_probability));
}

void describe_word(JsonObject& out, const Word& word) {
  out.name("Word");
  out.add("word", trim(word.text));
  out.add("start", json_seconds(word.start));
  out.add("end", json_seconds(word.end));
  out.add("probability", json_figure(word.probability));
}

}  // namespace

std::string plain_text(std::span<const Segment> segments) {
  std::string text;
  for (const Segment& segment : segments) text += segment.text;
  return one_line(text);
}

std::string srt_text(std::span<const Segment> segments) {
  std::string text;
  int number = 0;
  for (const Segment& segment : segments) {
    // SRT has no escapes.
    const std::string line = replaced(one_line(segment.text), "-->", "--\u203A");
    if (!line.empty()) text += formatted("{}\n{}\n{}\n\n", ++number, cue_times(segment, ','), line);
  }
  return text;
}

std::string vtt_text(std::span<const Segment> segments) {
  std::string text = "WEBVTT\n\n";
  for (const Segment& segment : segments) {
    const std::string line =
        replaced(replaced(replaced(one_line(segment.text), "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
    if (!line.empty()) text += formatted("{}\n{}\n\n", cue_times(segment, '.'), line);
  }
  return text;
}

void add_segments(JsonObject& out, std::span<const Segment> segments, bool wanted) {
  std::vector<NumberedSegment> numbered;
  for (const Segment& segment : segments.first(wanted ? segments.size() : 0))
    numbered.push_back({numbered.size(), segment});
  out.add_if(wanted, "segments", numbered, describe_segment);
}

void add_words(JsonObject& out, std::span<const Segment> segments, bool wanted) {
  std::vector<Word> words;
  for (const Segment& segment : segments) words.insert(words.end(), segment.words.begin(), segment.words.end());
  out.add_if(wanted, "words", words, describe_word);
}

}  // namespace watchword::speech
