#pragma once

#include <span>

#include "base/json_object.hpp"
#include "speech/recognizer.hpp"

namespace watchword::speech {

/// The segments' texts as one line, trimmed.
std::string plain_text(std::span<const Segment> segments);

std::string srt_text(std::span<const Segment> segments);
std::string vtt_text(std::span<const Segment> segments);

/// As in OpenAI's verbose_json: times in seconds, and words with no space around them.
void add_segments(JsonObject& out, std::span<const Segment> segments, bool wanted = true);
void add_words(JsonObject& out, std::span<const Segment> segments, bool wanted = true);

}  // namespace watchword::speech
