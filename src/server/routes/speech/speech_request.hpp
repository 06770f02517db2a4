#pragma once

#include "server/routes/input.hpp"
#include "speech/transcript.hpp"

namespace watchword::server {

inline Error speech_is_off() { return {Fault::not_found, "speech is turned off on this server; see `speech.enabled`"}; }

inline constexpr std::array<std::string_view, 5> transcript_formats{"json", "text", "srt", "vtt", "verbose_json"};

/// From `language`, `prompt` and `temperature`, in a form or a query.
void read_speech_request(Input& in, Place place, speech::Request& request);

/// From the headers.
void read_urgency(Input& in, speech::Urgency& urgency);

}  // namespace watchword::server
