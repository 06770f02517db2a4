#pragma once

#include <nlohmann/json_fwd.hpp>

#include "speech/service/service.hpp"
#include "store/batches.hpp"

/// What a batch job asks for, and what it gives.
namespace watchword::batch {

struct Order {
  speech::Request request;
  std::string subtitles;  ///< srt, vtt, rttm or empty.
  std::string webhook;    ///< A configured one's name, or empty.
  config::Subtitles limits;
  std::string owner_name;
  std::string file_name;

  std::string text() const;
  static Order parse(const std::string& text);
};

/// The job as it ends with this result or error.
store::Batch ended(store::Batch job, const Result<speech::Transcript>& result);

void describe_job(JsonObject& out, const store::Batch& job);

/// For the job's webhook, if it has one.
std::optional<store::WebhookMessage> message_for(const store::Batch& job);

}  // namespace watchword::batch
