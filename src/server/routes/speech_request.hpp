#pragma once

#include "base/error.hpp"
#include "media/pcm_format.hpp"
#include "server/http/http.hpp"
#include "speech/transcript.hpp"

/// Reads what a client asks of speech, from a form or a query. An empty field counts as absent.
namespace watchword::server {

Result<bool> flag_field(const Fields& fields, const std::string& name, bool absent);

/// From `language`, `prompt` and `temperature`.
Result<speech::Request> read_speech_request(const Fields& fields);

/// From the headers.
Result<speech::Urgency> read_urgency(const Request& request);

/// From `sample_rate`, `channels` and `encoding`.
Result<media::PcmFormat> read_pcm_format(const Request& request);

}  // namespace watchword::server
