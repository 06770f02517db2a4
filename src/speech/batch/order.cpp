#include "speech/batch/order.hpp"

#include <nlohmann/json.hpp>

#include "alerts/payload.hpp"
#include "base/number.hpp"
#include "speech/subtitles/formats.hpp"

namespace watchword::batch {
namespace {

using nlohmann::json;

json describe_result(const speech::Transcript& transcript, const Order& order) {
  const auto& segments = transcript.segments;
  json result{{"text", speech::plain_text(segments)},
              {"language", transcript.language},
              {"duration", rounded(to_seconds(transcript.duration), 3)},
              {"segments", speech::describe_segments(segments)},
              {"warnings", transcript.warnings}};
  if (order.request.words) result["words"] = speech::describe_words(segments);
  if (!order.subtitles.empty()) {
    result["subtitles"] = order.subtitles == "srt" ? speech::srt_text(segments) : speech::vtt_text(segments);
  }
  return result;
}

json describe_failure(const Error& error) {
  const bool callers = error.fault == Fault::invalid || error.fault == Fault::too_large;
  return {{"message", error.message},
          {"type", callers ? "invalid_request_error" : "server_error"},
          {"param", error.param.empty() ? json() : json(error.param)},
          {"code", error.fault == Fault::too_large ? "too_large"
                   : callers                       ? "invalid"
                                                   : "internal"}};
}

}  // namespace

std::string Order::text() const {
  return alerts::payload_text({{"language", request.language},
                               {"prompt", request.prompt},
                               {"temperature", request.temperature},
                               {"translate", request.translate},
                               {"words", request.words},
                               {"subtitles", subtitles},
                               {"webhook", webhook}});
}

Order Order::parse(const std::string& text) {
  const json all = json::parse(text);
  return {{all.at("language"),
           all.at("prompt"),
           all.at("temperature"),
           all.at("translate"),
           all.at("words"),
           {.priority = sched::Priority::low}},
          all.at("subtitles"),
          all.at("webhook")};
}

store::Batch ended(store::Batch job, const Result<speech::Transcript>& result) {
  job.state = result ? "completed" : "failed";
  job.due = utc_now();
  job.outcome = alerts::payload_text(result ? describe_result(*result, Order::parse(job.request))
                                            : describe_failure(result.error()));
  return job;
}

json describe_job(const store::Batch& job) {
  const bool over = job.state == "completed" || job.state == "failed";
  json described{{"id", job.id},
                 {"status", job.state},
                 {"created", format_rfc3339(job.created)},
                 {"finished", over ? json(format_rfc3339(job.due)) : json()},
                 {"bytes", job.bytes},
                 {"attempts", job.attempts},
                 {"node", job.state == "queued" ? json() : json(job.node)}};
  if (!job.outcome.empty()) described[job.state == "completed" ? "result" : "error"] = json::parse(job.outcome);
  return described;
}

std::optional<store::WebhookMessage> message_for(const store::Batch& job) {
  store::WebhookMessage message{Order::parse(job.request).webhook, "transcription " + job.sound};
  if (message.webhook.empty()) return std::nullopt;
  const auto wrap = [&](const json& data) {
    return alerts::payload_text(alerts::envelope("transcription." + job.state, job.due, data));
  };
  json data = describe_job(job);
  message.payload = wrap(data);
  if (message.payload.size() > store::WebhookMessage::max_payload_bytes) {
    data.erase("result");
    message.payload = wrap(data);
  }
  return message;
}

}  // namespace watchword::batch
