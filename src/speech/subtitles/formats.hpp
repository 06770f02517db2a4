#pragma once

#include <span>

#include "base/json_object.hpp"
#include "config/settings/speech.hpp"
#include "speech/recognizer.hpp"

namespace watchword::speech {

/// The segments' texts as one line, trimmed.
std::string plain_text(std::span<const Segment> segments);

/// A line for each speaker's turn, after the name. Without speakers it is the plain text.
std::string text_with_speakers(std::span<const Segment> segments);

/// Each run of spaces and control characters becomes one space, and none is left at either end.
std::string one_line(std::string_view text);

std::string srt_text(std::span<const Segment> segments, const config::Subtitles& limits = {}, int first_number = 1);
std::string vtt_text(std::span<const Segment> segments, const config::Subtitles& limits = {});

/// NIST's format for who spoke when.
std::string rttm_text(std::span<const SpeakerTurn> turns, std::string_view recording);

/// As in OpenAI's verbose_json: times in seconds, and words with no space around them.
void add_segments(JsonObject& out, std::span<const Segment> segments, bool wanted = true);
void add_words(JsonObject& out, std::span<const Segment> segments, bool wanted = true);
void add_uncovered(JsonObject& out, std::span<const Span> spans);

/// In seconds.
void describe_span(JsonObject& out, const Span& span);

}  // namespace watchword::speech
