#pragma once

#include <grpcpp/support/status.h>
#include <watchword/speech/v1/speech.pb.h>

#include "base/text.hpp"
#include "media/pcm_format.hpp"
#include "speech/subtitles/formats.hpp"

/// Between the service's types and the protocol's. Only server.cpp includes this, as gRPC's headers compile slowly.
namespace watchword::rpc {

namespace v1 = speech::v1;

inline grpc::StatusCode code_of(Fault fault) {
  switch (fault) {
    case Fault::invalid:
      return grpc::INVALID_ARGUMENT;
    case Fault::forbidden:
      return grpc::PERMISSION_DENIED;
    case Fault::not_found:
      return grpc::NOT_FOUND;
    case Fault::conflict:
      return grpc::ABORTED;
    case Fault::too_large:
    case Fault::overloaded:
      return grpc::RESOURCE_EXHAUSTED;
    case Fault::expired:
      return grpc::DEADLINE_EXCEEDED;
    case Fault::unavailable:
    case Fault::cancelled:  // A client that is still there to read this did not cancel: the server is stopping.
      return grpc::UNAVAILABLE;
    case Fault::internal:
      break;
  }
  return grpc::INTERNAL;
}

inline grpc::Status status_of(const Error& error) {
  // The message may quote a client's text, and clients drop a status that is much longer than this.
  return {code_of(error.fault), error.message.substr(0, 1024)};
}

inline speech::Request request_of(const v1::Options& options, speech::Urgency urgency) {
  return {.language = std::string(options.language()),
          .prompt = std::string(options.prompt()),
          .temperature = options.temperature(),
          .translate = options.translate(),
          .words = options.words(),
          .urgency = std::move(urgency),
          .languages = {options.languages().begin(), options.languages().end()},
          .keywords = {options.keywords().begin(), options.keywords().end()},
          .beams = options.beam_size() == 0 ? 1 : options.beam_size(),
          .model = std::string(options.model()),
          .track = std::string(options.track()),
          .speakers = options.has_speakers() ? std::optional(options.speakers()) : std::nullopt};
}

inline Result<media::PcmFormat> format_of(const v1::StreamingConfig& config) {
  using enum media::PcmFormat::Encoding;
  constexpr std::array encodings{s16, s16, s24, s32, f32, u8};
  static_assert(encodings.size() == v1::Encoding_ARRAYSIZE);
  if (!v1::Encoding_IsValid(config.encoding())) {
    return fail(Fault::invalid, "there is no encoding {}", static_cast<int>(config.encoding()));
  }
  media::PcmFormat format{.encoding = encodings[config.encoding()]};
  if (config.sample_rate() != 0) format.sample_rate = config.sample_rate();
  if (config.channels() != 0) format.channels = config.channels();
  return format;
}

inline v1::Transcript message_of(const speech::Transcript& transcript, bool with_words) {
  const auto place = [](const auto& from, auto* to) {
    to->set_start(to_seconds(from.start));
    to->set_end(to_seconds(from.end));
    to->set_text(trim(from.text));
    return to;
  };
  v1::Transcript message;
  message.set_text(speech::plain_text(transcript.segments));
  message.set_language(transcript.language);
  for (const speech::Segment& segment : transcript.segments) {
    v1::Segment* added = place(segment, message.add_segments());
    added->set_mean_log_probability(segment.mean_log_probability);
    added->set_no_speech_probability(segment.no_speech_probability);
    added->set_language(segment.language);
    added->set_speaker(segment.speaker);
    if (!with_words) continue;
    for (const speech::Word& word : segment.words) place(word, message.add_words())->set_probability(word.probability);
  }
  for (const std::string& warning : transcript.warnings) message.add_warnings(warning);
  return message;
}

}  // namespace watchword::rpc
