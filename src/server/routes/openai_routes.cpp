// OpenAI's audio API.
#include <nlohmann/json.hpp>
#include <ranges>

#include "base/number.hpp"
#include "base/text.hpp"
#include "server/routes/replies.hpp"
#include "server/routes/routes.hpp"
#include "server/routes/speech_request.hpp"
#include "server/routes/upload_form.hpp"
#include "speech/subtitles/formats.hpp"

namespace watchword::server {
namespace {

using nlohmann::json;

struct Order {
  speech::Request request;
  std::string format;
  bool stream = false;
};

/// The configured model's own name comes first. A folder is known by its last part alone.
std::vector<std::string> model_names(const speech::Service& service) {
  std::filesystem::path model = service.settings().model;
  if (!model.has_filename()) model = model.parent_path();
  return {(model.is_absolute() ? model.filename() : model).string(),
          "whisper-1",
          model.filename().string(),
          "gpt-transcribe",
          "gpt-4o-transcribe",
          "gpt-4o-mini-transcribe",
          "gpt-4o-mini-transcribe-2025-12-15"};
}

Result<> check_model(const speech::Service& service, const std::string& name) {
  const auto names = model_names(service);
  if (name.empty() || name == service.settings().model || std::ranges::contains(names, name)) return {};
  return std::unexpected(
      Error{Fault::not_found, formatted("no such model here; ask for whisper-1, which is {}", names[0]), "model"});
}

json describe_openai_model(const std::string& name) {
  return {{"id", name}, {"object", "model"}, {"created", 0}, {"owned_by", "watchword"}};
}

Result<Order> read_order(const Fields& fields, bool translate) {
  auto request = read_speech_request(fields);
  if (!request) return std::unexpected(request.error());
  request->translate = translate;

  const std::string granularities = field(fields, "timestamp_granularities");
  for (const auto range : std::views::split(granularities, ',')) {
    const std::string_view granularity = trim(std::string_view(range));
    if (granularity == "word") {
      request->words = true;
    } else if (granularity != "segment") {
      return bad_field("timestamp_granularities", "may hold word and segment");
    }
  }

  std::string format(trim(field(fields, "response_format")));
  if (format.empty()) format = "json";
  if (!std::ranges::contains(std::array{"json", "text", "srt", "vtt", "verbose_json"}, format)) {
    return bad_field("response_format", "must be json, text, srt, vtt or verbose_json");
  }
  if (request->words && format != "verbose_json") {
    return bad_field("timestamp_granularities", "needs response_format=verbose_json");
  }
  return flag_field(fields, "stream", false).and_then([&](bool stream) -> Result<Order> {
    if (stream && (format == "srt" || format == "vtt")) return bad_field("stream", "needs json, text or verbose_json");
    return Order{*request, format, stream};
  });
}

json describe_transcript(const speech::Transcript& transcript, const Order& order, const speech::Service& service) {
  const double seconds = to_seconds(transcript.duration);
  json described{{"text", speech::plain_text(transcript.segments)},
                 {"usage", {{"type", "duration"}, {"seconds", static_cast<int>(std::ceil(seconds))}}}};
  if (!transcript.warnings.empty()) described["warnings"] = transcript.warnings;
  if (order.format != "verbose_json") return described;

  // OpenAI names the language of the text, and in full.
  const auto languages = service.languages();
  const auto language =
      std::ranges::find(languages, order.request.translate ? "en" : transcript.language, &speech::Language::code);
  described.update({{"task", order.request.translate ? "translate" : "transcribe"},
                    {"language", language == languages.end() ? "" : language->name},
                    {"spoken_language", transcript.language},
                    {"duration", rounded(seconds, 3)},
                    {"segments", speech::describe_segments(transcript.segments)}});
  if (order.request.words) described["words"] = speech::describe_words(transcript.segments);
  return described;
}

Response transcript_reply(const speech::Transcript& transcript, const Order& order, const speech::Service& service) {
  const auto& segments = transcript.segments;
  Response response{.content_type = "text/plain; charset=utf-8"};
  if (order.format == "text") {
    response.body = speech::plain_text(segments) + '\n';
  } else if (order.format == "srt") {
    response.body = speech::srt_text(segments);
  } else if (order.format == "vtt") {
    response = {200, "text/vtt; charset=utf-8", speech::vtt_text(segments)};
  } else {
    response = json_reply(describe_transcript(transcript, order, service));
  }
  // As JSON in ASCII, no text can break out of the header.
  if (!transcript.warnings.empty()) response.headers["X-Warnings"] = json(transcript.warnings).dump(-1, ' ', true);
  return response;
}

/// Sends a job's text as server-sent events. They start with its first result, so an early failure gets its status.
class TranscriptEvents {
 public:
  TranscriptEvents(std::shared_ptr<Exchange> exchange, const Order& order)
      : exchange_(std::move(exchange)), verbose_(order.format == "verbose_json"), words_(order.request.words) {}

  void progress(std::span<const speech::Segment> segments, Duration reached, std::optional<Duration> length) {
    // The deltas add up to the whole text.
    std::string delta = speech::plain_text(segments);
    if (!delta.empty() && std::exchange(has_text_, true) && segments.front().text.starts_with(' '))
      delta.insert(0, " ");
    json event{{"type", "transcript.text.delta"}, {"delta", delta}};
    if (verbose_) {
      event.update({{"segments", speech::describe_segments(segments)},
                    {"reached", rounded(to_seconds(reached), 3)},
                    {"length", length ? json(rounded(to_seconds(*length), 3)) : json()}});
      if (words_) event["words"] = speech::describe_words(segments);
    }
    if (!segments.empty()) return send(event);
    verbose_ ? send(event, "progress") : send_text(": no words yet\n\n", "progress");
  }

  void finish(const Result<speech::Transcript>& result) {
    if (!result && !queue_) return exchange_->respond(error_reply(result.error()));
    if (result) {
      send({{"type", "transcript.text.done"},
            {"text", speech::plain_text(result->segments)},
            {"language", result->language},
            {"duration", rounded(to_seconds(result->duration), 3)},
            {"warnings", result->warnings}});
    } else {
      send({{"type", "error"}, {"error", describe_error(result.error())}});
    }
    queue_->close();
  }

 private:
  void send(const json& event, const std::string& topic = {}) {
    send_text("data: " + json_text(event) + "\n\n", topic);
  }

  void send_text(std::string text, const std::string& topic) {
    // The header keeps nginx from holding the events back.
    if (!queue_) queue_ = exchange_->stream({200, "text/event-stream", "", {{"X-Accel-Buffering", "no"}}});
    queue_->send(std::make_shared<const std::string>(std::move(text)), topic);
  }

  std::shared_ptr<Exchange> exchange_;
  std::shared_ptr<SendQueue> queue_;
  bool verbose_;
  bool words_;
  bool has_text_ = false;
};

void submit_form(speech::Service& service, const std::shared_ptr<Exchange>& exchange, bool translate, UploadForm form) {
  const auto order = check_model(service, std::string(trim(field(form.fields, "model")))).and_then([&] {
    return read_order(form.fields, translate);
  });
  if (!order) {
    form = {};
    return exchange->respond(error_reply(order.error()));
  }
  speech::Job job{.request = order->request, .stop = exchange->watch_client()};
  job.request.urgency = form.urgency;
  if (order->stream) {
    const auto events = std::make_shared<TranscriptEvents>(exchange, *order);
    job.progress = std::bind_front(&TranscriptEvents::progress, events);
    job.done = std::bind_front(&TranscriptEvents::finish, events);
  } else {
    job.done = [&service, exchange, order = *order](const Result<speech::Transcript>& result) {
      guarded(*exchange, [&] {
        exchange->respond(result ? transcript_reply(*result, order, service) : error_reply(result.error()));
      });
    };
  }
  service.submit(std::move(form.file), std::move(job));
}

}  // namespace

void add_openai_routes(Router& router, const Backend& backend, sched::Executor& uploads) {
  speech::Service* const service = backend.speech;
  const auto receive = [service, &uploads](bool translate, const Call& call) {
    if (service == nullptr) return call.exchange->respond(error_reply(speech_is_off()));
    receive_upload(call.exchange, *service, uploads,
                   std::bind_front(submit_form, std::ref(*service), call.exchange, translate));
  };
  router.add_upload("POST", "/v1/audio/transcriptions", std::bind_front(receive, false));
  router.add_upload("POST", "/v1/audio/translations", std::bind_front(receive, true));

  router.reply("GET", "/v1/models", [service](const Call&) {
    json models = json::array();
    if (service != nullptr) {
      std::ranges::transform(model_names(*service) | std::views::take(2), std::back_inserter(models),
                             describe_openai_model);
    }
    return json_reply({{"object", "list"}, {"data", models}});
  });
  router.reply("GET", "/v1/models/{id}", [service](const Call& call) {
    const std::string name = field(call.names, "id");
    const Result<> known = service == nullptr ? std::unexpected(speech_is_off()) : check_model(*service, name);
    return known ? json_reply(describe_openai_model(name)) : error_reply(known.error());
  });
}

}  // namespace watchword::server
