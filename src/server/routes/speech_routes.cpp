// Live sound over a WebSocket, and what the speech service can do.
#include <nlohmann/json.hpp>

#include "base/number.hpp"
#include "server/routes/replies.hpp"
#include "server/routes/routes.hpp"
#include "server/routes/speech_request.hpp"
#include "server/routes/statistics.hpp"
#include "speech/subtitles/formats.hpp"

namespace watchword::server {
namespace {

using nlohmann::json;

void say(SendQueue& queue, const json& message, const std::string& topic = {}) {
  queue.send(std::make_shared<const std::string>(json_text(message)), topic);
}

void say_last(SendQueue& queue, const Result<Duration>& end) {
  say(queue, end ? json{{"kind", "done"}, {"duration", rounded(to_seconds(*end), 3)}}
                 : json{{"kind", "error"}, {"error", describe_error(end.error())}});
  queue.close();
}

json describe_utterance(const char* kind, const speech::Transcript& heard) {
  const auto& segments = heard.segments;
  return {{"kind", kind},
          {"text", speech::plain_text(segments)},
          {"start", segments.empty() ? 0 : rounded(to_seconds(segments.front().start), 3)},
          {"end", segments.empty() ? 0 : rounded(to_seconds(segments.back().end), 3)},
          {"language", heard.language}};
}

speech::Listener listener_for(const std::shared_ptr<SendQueue>& queue, bool partials, bool words) {
  speech::Listener listener;
  if (partials) {
    listener.partial = [queue](const speech::Transcript& heard) {
      say(*queue, describe_utterance("partial", heard), "partial");
    };
  }
  listener.final = [queue, words](const speech::Transcript& heard) {
    json message = describe_utterance("final", heard);
    message["segments"] = speech::describe_segments(heard.segments);
    if (words) message["words"] = speech::describe_words(heard.segments);
    say(*queue, message);
  };
  listener.done = [queue](const Result<Duration>& end) { say_last(*queue, end); };
  return listener;
}

Result<std::unique_ptr<speech::Stream>> open_live_stream(speech::Service* service, const Request& asked,
                                                         const std::shared_ptr<SendQueue>& queue) {
  if (service == nullptr) return std::unexpected(speech_is_off());
  auto request = read_speech_request(asked.query);
  if (!request) return std::unexpected(request.error());
  const auto urgency = read_urgency(asked);
  if (!urgency) return std::unexpected(urgency.error());
  request->urgency = *urgency;
  bool partials = true;
  for (const auto& [name, flag] :
       {std::pair{"translate", &request->translate}, {"words", &request->words}, {"partials", &partials}}) {
    const Result<bool> given = flag_field(asked.query, name, *flag);
    if (!given) return std::unexpected(given.error());
    *flag = *given;
  }
  return read_pcm_format(asked).and_then([&](media::PcmFormat format) {
    return service->open_stream(*request, format, listener_for(queue, partials, request->words));
  });
}

/// Takes one client's messages. The connection owns it, so the stream is cancelled when the client leaves.
struct LiveSpeech {
  std::weak_ptr<SendQueue> queue;
  std::unique_ptr<speech::Stream> stream;
  bool ended = false;

  void receive(Incoming message) {
    constexpr std::size_t longest_command = 256;
    if (!stream || ended) return message.ready();
    if (message.binary) return stream->feed(std::move(message.bytes), std::move(message.ready));
    ended = true;
    const json command = message.bytes.size() > longest_command ? json() : json::parse(message.bytes, nullptr, false);
    if (command.contains("kind") && command["kind"] == "end") {
      stream->finish();
    } else if (const auto open = queue.lock()) {
      say_last(*open, fail(Fault::invalid, R"(send sound as binary messages; the only text is {{"kind":"end"}})"));
    }
    message.ready();
  }
};

void transcribe_live(speech::Service* service, const Call& call) {
  if (!call.request().wants_websocket) return call.exchange->respond(error_reply(400, "this route is a WebSocket"));
  const auto live = std::make_shared<LiveSpeech>();
  const auto queue = call.exchange->accept_websocket(std::bind_front(&LiveSpeech::receive, live));
  live->queue = queue;
  // A browser cannot read why a handshake was refused, so refusals are messages.
  auto stream = open_live_stream(service, call.request(), queue);
  if (!stream) return say_last(*queue, std::unexpected(stream.error()));
  live->stream = std::move(*stream);
  say(*queue, {{"kind", "ready"}});
}

json describe_service(const Backend& backend) {
  const speech::Service* service = backend.speech;
  if (service == nullptr) return {{"enabled", false}};
  json languages = json::array();
  for (const auto& [code, name] : service->languages()) languages.push_back({{"code", code}, {"name", name}});
  const config::Speech& settings = service->settings();
  return {{"enabled", true},
          {"model", describe_model({"speech", service->model()})},
          {"language", settings.language},
          {"languages", languages},
          {"wyoming", backend.fleet.snapshot()->configuration.server().wyoming.has_value()},
          {"max_upload_bytes", settings.max_upload_bytes},
          {"max_duration", to_seconds(settings.max_duration)}};
}

}  // namespace

void add_speech_routes(Router& router, const Backend& backend) {
  router.reply("GET", "/api/v1/speech", [backend](const Call&) { return json_reply(describe_service(backend)); });
  router.add("GET", "/api/v1/transcribe", std::bind_front(transcribe_live, backend.speech));
}

}  // namespace watchword::server
