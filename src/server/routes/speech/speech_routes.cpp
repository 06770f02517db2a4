// Live sound over a WebSocket, and what the speech service can do.
#include "base/number.hpp"
#include "server/routes/routes.hpp"
#include "server/routes/speech/speech_request.hpp"
#include "server/routes/system/monitoring.hpp"
#include "speech/subtitles/formats.hpp"

namespace watchword::server {
namespace {

struct StreamQuery {
  speech::Request request;
  media::PcmFormat format;
  bool partials = true;
};

void read_stream_query(Input& in, StreamQuery& query) {
  static constexpr std::array<std::string_view, 5> encodings{"u8", "s16", "s24", "s32", "f32"};
  read_speech_request(in, Place::query, query.request);
  read_urgency(in, query.request.urgency);
  in.query("translate", query.request.translate);
  in.query("words", query.request.words);
  in.query("partials", query.partials);
  in.query("encoding", query.format.encoding, {.choices = encodings});
  in.query("sample_rate", query.format.sample_rate, {.least = 8'000, .most = 192'000});
  in.query("channels", query.format.channels, {.least = 1, .most = 8});
}

struct Utterance {
  speech::Transcript heard;
  bool final = false;
  bool words = false;
};

void describe_ready(JsonObject& out, const std::monostate& /*nothing*/) { out.add("kind", Choice{"ready"}); }

void describe_utterance(JsonObject& out, const Utterance& utterance) {
  static constexpr std::array<std::string_view, 2> kinds{"partial", "final"};
  const auto& segments = utterance.heard.segments;
  out.add("kind", Choice{kinds[utterance.final ? 1 : 0], kinds});
  out.add("text", speech::plain_text(segments));
  out.add("start", segments.empty() ? 0 : rounded(to_seconds(segments.front().start), 3));
  out.add("end", segments.empty() ? 0 : rounded(to_seconds(segments.back().end), 3));
  out.add("language", utterance.heard.language);
  speech::add_segments(out, segments, utterance.final);
  speech::add_words(out, segments, utterance.words);
}

/// What is left to say at a stream's end. The first of each are kept.
struct Remarks {
  static constexpr std::size_t most = 1000;

  Duration length{};
  std::vector<std::string> warnings;
  std::vector<speech::Span> uncovered;
};

void describe_done(JsonObject& out, const Remarks& remarks) {
  out.add("kind", Choice{"done"});
  out.add("duration", rounded(to_seconds(remarks.length), 3));
  out.add_if(!remarks.warnings.empty(), "warnings", remarks.warnings);
  speech::add_uncovered(out, remarks.uncovered);
}

void describe_failed_stream(JsonObject& out, const Error& error) {
  out.add("kind", Choice{"error"});
  out.add("error", error, describe_error);
}

void say(SendQueue& queue, const Json& message, const std::string& topic = {}) {
  queue.send(std::make_shared<const std::string>(json_text(message)), topic);
}

void say_last(SendQueue& queue, const Result<Remarks>& end) {
  say(queue, end ? to_json(*end, describe_done) : to_json(end.error(), describe_failed_stream));
  queue.close();
}

speech::Listener listener_for(const std::shared_ptr<SendQueue>& queue, const StreamQuery& query) {
  speech::Listener listener;
  if (query.partials) {
    listener.partial = [queue](const speech::Transcript& heard) {
      say(*queue, to_json(Utterance{heard}, describe_utterance), "partial");
    };
  }
  listener.final = [queue, words = query.request.words](const speech::Transcript& heard) {
    say(*queue, to_json(Utterance{heard, true, words}, describe_utterance));
  };
  const auto remarks = std::make_shared<Remarks>();
  listener.warning = [remarks](const std::string& warning) { remarks->warnings.push_back(warning); };
  listener.uncovered = [remarks](speech::Span span) {
    if (remarks->uncovered.size() < Remarks::most) remarks->uncovered.push_back(span);
  };
  listener.done = [queue, remarks](const Result<Duration>& end) {
    remarks->length = end.value_or(Duration());
    say_last(*queue, end.transform([&](Duration) { return *remarks; }));
  };
  return listener;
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
    const Json command = message.bytes.size() > longest_command ? Json() : Json::parse(message.bytes, nullptr, false);
    if (command.contains("kind") && command["kind"] == "end") {
      stream->finish();
    } else if (const auto open = queue.lock()) {
      say_last(*open, fail(Fault::invalid, R"(send sound as binary messages; the only text is {{"kind":"end"}})"));
    }
    message.ready();
  }
};

void transcribe_live(speech::Service* service, const Call& call, const Result<StreamQuery>& query) {
  if (!call.request().wants_websocket) return call.exchange->respond(error_reply(400, "this route is a WebSocket"));
  const auto live = std::make_shared<LiveSpeech>();
  const auto queue = call.exchange->accept_websocket(std::bind_front(&LiveSpeech::receive, live));
  live->queue = queue;
  // A browser cannot read why a handshake was refused, so refusals are messages.
  if (service == nullptr) return say_last(*queue, std::unexpected(speech_is_off()));
  auto stream = query.and_then([&](const StreamQuery& asked) {
    return service->open_stream(asked.request, asked.format, listener_for(queue, asked));
  });
  if (!stream) return say_last(*queue, std::unexpected(stream.error()));
  live->stream = std::move(*stream);
  say(*queue, to_json(std::monostate(), describe_ready));
}

struct SpeechOffer {
  bool enabled = false;
  Statistics::Model model;
  config::Speech settings;
  std::vector<speech::Language> languages;
  bool wyoming = false;
};

void describe_language(JsonObject& out, const speech::Language& language) {
  out.add("code", language.code);
  out.add("name", language.name);
}

void describe_offer(JsonObject& out, const SpeechOffer& offer) {
  out.name("Speech");
  out.add("enabled", offer.enabled);
  out.add_if(offer.enabled, "model", offer.model, describe_model);
  out.add_if(offer.enabled, "language", offer.settings.language, "For requests that name none");
  out.add_if(offer.enabled, "languages", offer.languages, describe_language);
  out.add_if(offer.enabled, "wyoming", offer.wyoming, "Whether Wyoming, which has no login, is served");
  out.add_if(offer.enabled, "max_upload_bytes", offer.settings.max_upload_bytes);
  out.add_if(offer.enabled, "max_duration", to_seconds(offer.settings.max_duration), "Seconds");
}

}  // namespace

void add_speech_routes(Router& router, speech::Service* speech, bool serves_wyoming) {
  const auto offer = [=](const Call&) {
    if (speech == nullptr) return SpeechOffer();
    return SpeechOffer{true, {"speech", speech->model()}, speech->settings(), speech->languages(), serves_wyoming};
  };
  router.add({"GET", "/api/v1/speech", Right::login, On::network, "getSpeech",
              "The speech model, its languages and the limits"},
             offer, describe_offer);
  router.add({"GET",
              "/api/v1/transcribe",
              Right::login,
              On::network,
              "transcribeLive",
              R"(A WebSocket that gives text for binary messages of little-endian PCM, ended by {"kind":"end"})",
              {101}},
             read_stream_query, std::bind_front(transcribe_live, speech),
             messages("SpeechMessage", describe_ready, describe_utterance, describe_done, describe_failed_stream));
}

}  // namespace watchword::server
