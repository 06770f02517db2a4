#pragma once

#include "config/settings/speech.hpp"
#include "server/routes/input.hpp"
#include "speech/transcript.hpp"

namespace watchword::server {

inline Error speech_is_off() { return {Fault::not_found, "speech is turned off on this server; see `speech.enabled`"}; }

inline constexpr std::array<std::string_view, 7> transcript_formats{"json",         "text",          "srt", "vtt",
                                                                    "verbose_json", "diarized_json", "rttm"};

/// What files and streams share, from a form or a query.
void read_speech_request(Input& in, Place place, speech::Request& request);

/// That and the rest of a file's form. Some formats and models ask for speakers.
void read_file_request(Input& in, speech::Request& request, std::string& format);

/// What a request says of subtitles, in place of the settings.
struct SubtitleLimits {
  std::optional<int> line_length;
  std::optional<int> lines;
  std::optional<int> characters_per_second;
  std::optional<double> shortest;
  std::optional<double> longest;
  std::optional<double> gap;

  config::Subtitles over(config::Subtitles settings) const;
};

void read_subtitle_limits(Input& in, Place place, SubtitleLimits& limits);

/// From the headers and the caller.
void read_urgency(Input& in, speech::Urgency& urgency);

}  // namespace watchword::server
