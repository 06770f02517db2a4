#include "speech/batch/order.hpp"

#include <nlohmann/json.hpp>

#include "base/number.hpp"
#include "speech/subtitles/formats.hpp"

namespace watchword::batch {
namespace {

struct Outcome {
  speech::Transcript transcript;
  Order order;
};

void describe_result(JsonObject& out, const Outcome& outcome) {
  const auto& [transcript, order] = outcome;
  const auto& segments = transcript.segments;
  out.add("text", speech::plain_text(segments));
  out.add("language", transcript.language);
  out.add("duration", rounded(to_seconds(transcript.duration), 3));
  out.add("warnings", transcript.warnings);
  speech::add_segments(out, segments);
  speech::add_words(out, segments, order.request.words);
  out.add_if(!order.subtitles.empty(), "subtitles",
             order.subtitles == "srt" ? speech::srt_text(segments) : speech::vtt_text(segments));
}

void describe_failure(JsonObject& out, const Error& error) {
  const bool callers = error.fault == Fault::invalid || error.fault == Fault::too_large;
  out.add("message", error.message);
  out.add("type", callers ? "invalid_request_error" : "server_error");
  out.add("param", text_or_null(error.param));
  out.add("code", error.fault == Fault::too_large ? "too_large" : callers ? "invalid" : "internal");
}

}  // namespace

std::string Order::text() const {
  return json_text({{"language", request.language},
                    {"prompt", request.prompt},
                    {"temperature", request.temperature},
                    {"translate", request.translate},
                    {"words", request.words},
                    {"subtitles", subtitles},
                    {"webhook", webhook}});
}

Order Order::parse(const std::string& text) {
  const Json all = Json::parse(text);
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
  job.outcome = json_text(result ? to_json(Outcome{*result, Order::parse(job.request)}, describe_result)
                                 : to_json(result.error(), describe_failure));
  return job;
}

void describe_job(JsonObject& out, const store::Batch& job) {
  static constexpr std::array<std::string_view, 4> states{"queued", "running", "completed", "failed"};
  const Json outcome = job.outcome.empty() ? Json() : Json::parse(job.outcome);
  out.name("Job");
  out.add("id", job.id);
  out.add("status", Choice{job.state, states});
  out.add("created", job.created);
  out.add_or_null(job.state == "completed" || job.state == "failed", "finished", job.due);
  out.add("bytes", job.bytes);
  out.add("attempts", job.attempts);
  out.add_or_null(job.state != "queued", "node", job.node);
  out.add_written("result", job.state == "completed" ? outcome : Json(), describe_result, false);
  out.add_written("error", job.state == "completed" ? Json() : outcome, describe_failure, false);
}

std::optional<store::WebhookMessage> message_for(const store::Batch& job) {
  store::WebhookMessage message{Order::parse(job.request).webhook, "transcription " + job.sound};
  if (message.webhook.empty()) return std::nullopt;
  const auto wrap = [&](const Json& data) {
    return store::webhook_payload("transcription." + job.state, job.due, data);
  };
  Json data = to_json(job, describe_job);
  message.payload = wrap(data);
  if (message.payload.size() > store::WebhookMessage::max_payload_bytes) {
    data.erase("result");
    message.payload = wrap(data);
  }
  return message;
}

}  // namespace watchword::batch
