#pragma once

#include "base/json_object.hpp"
#include "media/pcm_format.hpp"
#include "speech/transcript.hpp"

namespace watchword::server {

/// What a client of OpenAI's Realtime protocol has set for its session.
struct RealtimeSettings {
  speech::Request request;
  std::string format = "audio/pcm";
  int rate = 24'000;
  bool detects_turns = true;

  /// These settings, changed by the `session` of an update in the present form or in the beta's.
  Result<RealtimeSettings> updated(const Json& session) const;

  Json to_session(const std::string& id, bool beta) const;

  media::PcmFormat pcm_format() const { return {format == "audio/pcm" ? rate : 8'000}; }

  /// Sound in the session's format as 16-bit samples.
  std::string to_pcm(std::string sound) const;
};

}  // namespace watchword::server
