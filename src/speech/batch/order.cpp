#include "speech/batch/order.hpp"

#include <nlohmann/json.hpp>

#include "base/base64.hpp"
#include "base/number.hpp"
#include "speech/subtitles/formats.hpp"

namespace watchword::batch {
namespace {

struct Outcome {
  speech::Transcript transcript;
  Order order;
};

std::string subtitles_of(const Outcome& outcome) {
  const auto& [transcript, order] = outcome;
  if (order.subtitles == "srt") return speech::srt_text(transcript.segments, order.limits);
  if (order.subtitles == "vtt") return speech::vtt_text(transcript.segments, order.limits);
  return speech::rttm_text(transcript.turns,
                           order.file_name.empty() ? "file" : std::filesystem::path(order.file_name).stem().string());
}

void describe_result(JsonObject& out, const Outcome& outcome) {
  const auto& [transcript, order] = outcome;
  const auto& segments = transcript.segments;
  out.add("text", speech::plain_text(segments));
  out.add("language", transcript.language);
  out.add("duration", rounded(to_seconds(transcript.duration), 3));
  out.add("warnings", transcript.warnings);
  speech::add_segments(out, segments);
  speech::add_words(out, segments, order.request.words);
  speech::add_uncovered(out, transcript.uncovered);
  out.add_if(!order.subtitles.empty(), "subtitles", subtitles_of(outcome));
}

void describe_failure(JsonObject& out, const Error& error) {
  const bool callers = error.fault != Fault::internal;
  out.add("message", error.message);
  out.add("type", callers ? "invalid_request_error" : "server_error");
  out.add("param", text_or_null(error.param));
  out.add("code", error.fault == Fault::too_large ? "too_large" : callers ? "invalid" : "internal");
}

}  // namespace

std::string Order::text() const {
  Json voices = Json::array();
  for (const auto& [name, file] : request.voices) voices.push_back({{"name", name}, {"file", to_base64(file)}});
  Json all{{"language", request.language},
           {"prompt", request.prompt},
           {"temperature", request.temperature},
           {"translate", request.translate},
           {"words", request.words},
           {"subtitles", subtitles},
           {"webhook", webhook},
           {"token", request.urgency.token},
           {"languages", request.languages},
           {"keywords", request.keywords},
           {"beams", request.beams},
           {"model", request.model},
           {"track", request.track},
           {"voices", voices},
           {"limits",
            {limits.line_length, limits.lines, limits.characters_per_second, limits.shortest.count(),
             limits.longest.count(), limits.gap.count()}},
           {"owner", owner_name},
           {"file", file_name}};
  if (request.voice_threshold) all["voice_threshold"] = *request.voice_threshold;
  if (request.speakers) all["speakers"] = *request.speakers;
  return json_text(all);
}

/// Released stores have only the members up to "webhook".
Order Order::parse(const std::string& text) {
  using Texts = std::vector<std::string>;
  const Json all = Json::parse(text);
  Order order{.request = {.language = all.at("language"),
                          .prompt = all.at("prompt"),
                          .temperature = all.at("temperature"),
                          .translate = all.at("translate"),
                          .words = all.at("words"),
                          .urgency = {.priority = sched::Priority::low, .token = all.value("token", "")},
                          .languages = all.value("languages", Texts()),
                          .keywords = all.value("keywords", Texts()),
                          .beams = all.value("beams", 1),
                          .model = all.value("model", ""),
                          .track = all.value("track", "")},
              .subtitles = all.at("subtitles"),
              .webhook = all.at("webhook"),
              .owner_name = all.value("owner", ""),
              .file_name = all.value("file", "")};
  if (all.contains("voice_threshold")) order.request.voice_threshold = all["voice_threshold"].get<float>();
  if (all.contains("speakers")) order.request.speakers = all["speakers"].get<int>();
  for (const Json& voice : all.value("voices", Json::array()))
    order.request.voices.push_back({voice.at("name"), from_base64(voice.at("file").get<std::string>()).value_or("")});
  if (const Json limits = all.value("limits", Json()); !limits.is_null()) {
    const auto time = [&](std::size_t at) { return Duration(limits.at(at).get<std::int64_t>()); };
    order.limits = {limits.at(0), limits.at(1), limits.at(2), time(3), time(4), time(5)};
  }
  return order;
}

store::Batch ended(store::Batch job, const Result<speech::Transcript>& result) {
  job.state = result ? "completed" : "failed";
  job.due = utc_now();
  Order order = Order::parse(job.request);
  order.request.voices.clear();
  job.request = order.text();
  job.outcome =
      json_text(result ? to_json(Outcome{*result, order}, describe_result) : to_json(result.error(), describe_failure));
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
  const Json order = job.request.empty() ? Json::object() : Json::parse(job.request);
  out.add("owner", text_or_null(order.value("owner", job.owner.substr(0, job.owner.find('\n')))),
          "The name of the account that sent it");
  out.add("file", text_or_null(order.value("file", "")), "Its name, as the client gave it");
  out.add("progress", job.state == "completed" ? 1 : job.state == "queued" ? 0 : job.percent / 100.0, "From 0 to 1");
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
