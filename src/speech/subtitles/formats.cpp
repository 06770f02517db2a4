#include "speech/subtitles/formats.hpp"

#include <nlohmann/json.hpp>

#include "base/number.hpp"
#include "base/text.hpp"
#include "speech/segments.hpp"
#include "speech/subtitles/cues.hpp"

namespace watchword::speech {
namespace {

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

std::string cue_times(const Cue& cue, char decimal_mark) {
  return cue_time(cue.span.start, decimal_mark) + " --> " + cue_time(cue.span.end, decimal_mark);
}

std::string vtt_escaped(std::string text) {
  return replaced(replaced(replaced(std::move(text), "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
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
  std::vector<int> tokens;
  for (const Word& word : segment.words) tokens.insert(tokens.end(), word.tokens.begin(), word.tokens.end());
  out.add("tokens", tokens);
  out.add("temperature", json_figure(segment.temperature));
  out.add("avg_logprob", json_figure(segment.mean_log_probability));
  out.add("compression_ratio", json_figure(segment.compression_ratio));
  out.add("no_speech_prob", json_figure(segment.no_speech_probability));
  out.add_if(!segment.language.empty(), "language", segment.language, "The code of what was spoken");
  out.add_if(!segment.speaker.empty(), "speaker", segment.speaker);
  out.add_if(segment.channel.has_value(), "channel", segment.channel.value_or(0), "From 0, where the channels differ");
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

std::string one_line(std::string_view text) {
  std::string line;
  for (const char letter : text) {
    const bool blank = static_cast<unsigned char>(letter) <= ' ';
    if (!blank || !line.ends_with(' ')) line += blank ? ' ' : letter;
  }
  return std::string(trim(line));
}

std::string text_with_speakers(std::span<const Segment> segments) {
  std::string text;
  while (!segments.empty()) {
    const std::string& speaker = segments.front().speaker;
    const auto end = std::ranges::find_if(segments, [&](const Segment& segment) { return segment.speaker != speaker; });
    text += (text.empty() ? "" : "\n") + (speaker.empty() ? "" : speaker + ": ") + plain_text({segments.begin(), end});
    segments = {end, segments.end()};
  }
  return text;
}

std::string srt_text(std::span<const Segment> segments, const config::Subtitles& limits, int first_number) {
  std::string text;
  for (const Cue& cue : make_cues(segments, limits, Names::in_text)) {
    text += formatted("{}\n{}\n", first_number++, cue_times(cue, ','));
    // SRT has no escapes.
    for (const std::string& line : cue.lines) text += replaced(line, "-->", "--\u203A") + '\n';
    text += '\n';
  }
  return text;
}

std::string vtt_text(std::span<const Segment> segments, const config::Subtitles& limits) {
  std::string text = "WEBVTT\n\n";
  for (const Cue& cue : make_cues(segments, limits)) {
    text += cue_times(cue, '.') + '\n';
    if (!cue.speaker.empty()) text += formatted("<v {}>", vtt_escaped(one_line(cue.speaker)));
    for (const std::string& line : cue.lines) text += vtt_escaped(line) + '\n';
    text += '\n';
  }
  return text;
}

std::string rttm_text(std::span<const SpeakerTurn> turns, std::string_view recording) {
  const auto field = [](std::string_view name) { return replaced(one_line(name), " ", "_"); };
  std::string text;
  for (const auto& [span, speaker] : turns) {
    text += formatted("SPEAKER {} 1 {:.3f} {:.3f} <NA> <NA> {} <NA> <NA>\n", field(recording), to_seconds(span.start),
                      to_seconds(span.length()), field(speaker));
  }
  return text;
}

void describe_span(JsonObject& out, const Span& span) {
  out.add("start", json_seconds(span.start));
  out.add("end", json_seconds(span.end));
}

void add_uncovered(JsonObject& out, std::span<const Span> spans) {
  out.add_if(!spans.empty(), "uncovered", std::vector(spans.begin(), spans.end()), describe_span,
             "Speech for which no words were found");
}

void add_segments(JsonObject& out, std::span<const Segment> segments, bool wanted) {
  std::vector<NumberedSegment> numbered;
  for (const Segment& segment : segments.first(wanted ? segments.size() : 0))
    numbered.push_back({numbered.size(), segment});
  out.add_if(wanted, "segments", numbered, describe_segment);
}

void add_words(JsonObject& out, std::span<const Segment> segments, bool wanted) {
  out.add_if(wanted, "words", words_of(segments.first(wanted ? segments.size() : 0)), describe_word);
}

}  // namespace watchword::speech
