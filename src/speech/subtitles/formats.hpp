#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>

#include "speech/recognizer.hpp"

namespace watchword::speech {

/// The segments' texts as one line, trimmed.
std::string plain_text(std::span<const Segment> segments);

std::string srt_text(std::span<const Segment> segments);
std::string vtt_text(std::span<const Segment> segments);

/// As in OpenAI's verbose_json: times in seconds, and words with no space around them.
nlohmann::json describe_segments(std::span<const Segment> segments);
nlohmann::json describe_words(std::span<const Segment> segments);

}  // namespace watchword::speech
