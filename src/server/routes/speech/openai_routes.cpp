// OpenAI's audio API.
#include <nlohmann/json.hpp>

#include "base/number.hpp"
#include "base/text.hpp"
#include "server/http/replies.hpp"
#include "server/routes/routes.hpp"
#include "server/routes/speech/speech_request.hpp"
#include "server/routes/speech/transcript_events.hpp"
#include "server/routes/speech/upload_form.hpp"
#include "speech/service/request.hpp"
#include "speech/subtitles/formats.hpp"

namespace watchword::server {
namespace {

struct Order {
  speech::Request request;
  std::string format = "json";
  SubtitleLimits limits;
  bool stream = false;
  std::string recording;
};

/// The configured model's own name comes first.
std::vector<std::string> model_names(const config::Speech& settings) {
  std::vector<std::string> names{speech::shown_model_name(settings.model), "whisper-1"};
  for (const std::string& model : settings.models) {
    if (speech::resolve_model(model, settings) == model) names.push_back(speech::shown_model_name(model));
  }
  return names;
}

void describe_openai_model(JsonObject& out, const std::string& name) {
  out.name("SpeechModel");
  out.add("id", name);
  out.add("object", Choice{"model"});
  out.add("created", 0);
  out.add("owned_by", "watchword");
}

void describe_openai_models(JsonObject& out, const std::vector<std::string>& names) {
  out.add("object", Choice{"list"});
  out.add("data", names, describe_openai_model, "None when speech is off");
}

void read_order(Input& in, Order& order) {
  read_file_request(in, order.request, order.format);
  in.require(!order.request.words || order.format == "verbose_json", "timestamp_granularities",
             "needs response_format=verbose_json");
  read_subtitle_limits(in, Place::form, order.limits);
  in.read(Place::form, "stream", order.stream);
  in.require(!order.stream || !is_among(order.format, {"srt", "vtt", "rttm"}), "stream",
             "needs text or one of the JSON formats");
}

struct Answer {
  speech::Transcript transcript;
  Order order;
  std::vector<speech::Language> languages;
};

void describe_usage(JsonObject& out, const Duration& length) {
  out.add("type", Choice{"duration"});
  out.add("seconds", std::chrono::ceil<std::chrono::seconds>(length).count());
}

void describe_answer(JsonObject& out, const Answer& answer) {
  static constexpr std::array<std::string_view, 2> tasks{"transcribe", "translate"};
  const auto& [transcript, order, languages] = answer;
  const bool verbose = order.format == "verbose_json";
  const auto language =
      std::ranges::find(languages, order.request.translate ? "en" : transcript.language, &speech::Language::code);
  out.name("Transcript");
  out.add("text", speech::plain_text(transcript.segments));
  out.add("usage", transcript.duration, describe_usage);
  out.add_if(!transcript.warnings.empty(), "warnings", transcript.warnings);
  speech::add_uncovered(out, transcript.uncovered);
  out.add_if(verbose, "task", Choice{tasks[order.request.translate ? 1 : 0], tasks});
  out.add_if(verbose, "language", language == languages.end() ? "" : language->name,
             "The English name of the text's language");
  out.add_if(verbose, "spoken_language", transcript.language, "The code of what was spoken");
  out.add_if(verbose, "duration", rounded(to_seconds(transcript.duration), 3));
  speech::add_segments(out, transcript.segments, verbose);
  speech::add_words(out, transcript.segments, order.request.words);
}

void describe_diarized(JsonObject& out, const speech::Transcript& transcript) {
  out.name("DiarizedTranscript");
  out.add("task", Choice{"transcribe"});
  out.add("duration", rounded(to_seconds(transcript.duration), 3));
  out.add("text", speech::text_with_speakers(transcript.segments));
  out.add("segments", diarized_segments(transcript), describe_diarized_segment);
  out.add("usage", transcript.duration, describe_usage);
  out.add_if(!transcript.warnings.empty(), "warnings", transcript.warnings);
  speech::add_uncovered(out, transcript.uncovered);
}

Response transcript_reply(const speech::Transcript& transcript, const Order& order, const speech::Service& service) {
  const auto& segments = transcript.segments;
  const config::Subtitles limits = order.limits.over(service.settings().subtitles);
  Response response{.content_type = "text/plain; charset=utf-8"};
  if (order.format == "text") {
    response.body = speech::text_with_speakers(segments) + '\n';
  } else if (order.format == "rttm") {
    response.body = speech::rttm_text(transcript.turns, order.recording);
  } else if (order.format == "diarized_json") {
    response = json_reply(to_json(transcript, describe_diarized));
  } else if (order.format == "srt") {
    response.body = speech::srt_text(segments, limits);
  } else if (order.format == "vtt") {
    response = {200, "text/vtt; charset=utf-8", speech::vtt_text(segments, limits)};
  } else {
    response = json_reply(to_json(Answer{transcript, order, service.languages()}, describe_answer));
  }
  // As JSON in ASCII, no text can break out of the header.
  if (!transcript.warnings.empty()) response.headers["X-Warnings"] = Json(transcript.warnings).dump(-1, ' ', true);
  return response;
}

void submit_form(speech::Service& service, const std::shared_ptr<Exchange>& exchange, bool translate,
                 const speech::Urgency& urgency, UploadForm form) {
  auto order = form.read(exchange->request(), read_order).transform([&](Order read) {
    read.request.translate = translate;
    read.request.urgency = urgency;
    const std::string stem = std::filesystem::path(form.file_name).stem();
    read.recording = trim(stem).empty() ? "file" : stem;
    return read;
  });
  if (!order) {
    form = {};
    return exchange->respond(error_reply(order.error()));
  }
  speech::Job job{.request = order->request, .stop = exchange->watch_client()};
  order->request.voices.clear();
  if (order->stream) {
    const auto events = std::make_shared<TranscriptEvents>(exchange, order->format, order->request.words);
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

void add_openai_routes(Router& router, speech::Service* speech) {
  const auto receive = [speech, &disk = router.workers(On::disk).background()](bool translate) {
    return [speech, &disk, translate](const Call& call, const speech::Urgency& urgency) {
      if (speech == nullptr) return call.exchange->respond(error_reply(speech_is_off()));
      receive_upload(
          call.exchange, speech->settings(), [&](auto bytes) { return speech->begin_upload(bytes, urgency); }, disk,
          std::bind_front(submit_form, std::ref(*speech), call.exchange, translate, urgency));
    };
  };
  const Content either{
      "application/json", [](Json& schemas) {
        return Json{{"anyOf", {schema_of(describe_answer, schemas), schema_of(describe_diarized, schemas)}}};
      }};
  const Replies transcript{{either, {"text/plain"}, {"text/vtt"}, TranscriptEvents::content()},
                           "In the format asked for",
                           {{"X-Warnings", "Any warnings, as a JSON list"}}};
  router.add(upload({"POST", "/v1/audio/transcriptions", Right::login, On::network, "createTranscription",
                     "A file's words, as in OpenAI's API"},
                    read_order),
             read_urgency, receive(false), transcript);
  router.add(upload({"POST", "/v1/audio/translations", Right::login, On::network, "createTranslation",
                     "A file's words in English, as in OpenAI's API"},
                    read_order),
             read_urgency, receive(true), transcript);

  const auto list = [speech](const Call&) {
    return speech == nullptr ? std::vector<std::string>() : model_names(speech->settings());
  };
  const auto find = [speech](const Call& call) -> Result<std::string> {
    if (speech == nullptr) return std::unexpected(speech_is_off());
    return speech::resolve_model(call.id(), speech->settings()).transform([&](const auto&) { return call.id(); });
  };
  router.add({"GET", "/v1/models", Right::login, On::network, "listModels", "The speech models"}, list,
             describe_openai_models);
  router.add({"GET", "/v1/models/{id}", Right::login, On::network, "getModel", "One name of a speech model"}, find,
             describe_openai_model);
}

}  // namespace watchword::server
