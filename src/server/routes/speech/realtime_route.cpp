// OpenAI's Realtime protocol, for transcription.
#include "base/base64.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "media/mono_converter.hpp"
#include "server/routes/routes.hpp"
#include "server/routes/speech/realtime_settings.hpp"
#include "server/routes/speech/speech_request.hpp"
#include "speech/service/request.hpp"
#include "speech/subtitles/formats.hpp"

namespace watchword::server {
namespace {

/// What a session tells its client. An item is an utterance or, where the client ends the turns, all that it commits at
/// once. Safe on any thread.
class RealtimeEvents {
 public:
  RealtimeEvents(const std::shared_ptr<SendQueue>& queue, bool beta) : queue_(queue), beta_(beta) {}

  void send(const std::string& type, Json event = Json::object()) {
    event.update({{"type", type}, {"event_id", formatted("event_{}", ++events_)}});
    if (const auto queue = queue_.lock()) queue->send(std::make_shared<const std::string>(json_text(event)));
  }

  void refuse(const Error& error, const Json& event_id = {}) {
    Json details = to_json(error, describe_error);
    details["event_id"] = event_id;
    send("error", {{"error", details}});
  }

  /// `detected` says that the server finds the turns.
  void add_words(const speech::Transcript& heard, Duration offset, bool detected) {
    const std::scoped_lock lock(mutex_);
    std::string delta = speech::plain_text(heard.segments);
    if (text_.empty()) {
      start_ = offset + heard.segments.front().start;
      if (detected)
        send("input_audio_buffer.speech_started", {{"audio_start_ms", milliseconds(start_)}, {"item_id", item()}});
    } else if (heard.segments.front().text.starts_with(' ')) {
      delta.insert(0, " ");
    }
    text_ += delta;
    send("conversation.item.input_audio_transcription.delta",
         {{"item_id", item()}, {"content_index", 0}, {"delta", delta}});
  }

  void end_item(Duration end, bool detected) {
    const std::scoped_lock lock(mutex_);
    const Json previous = items_ == 0 ? Json() : Json(formatted("item_{}", items_));
    if (detected) send("input_audio_buffer.speech_stopped", {{"audio_end_ms", milliseconds(end)}, {"item_id", item()}});
    send("input_audio_buffer.committed", {{"item_id", item()}, {"previous_item_id", previous}});
    const Json message{{"id", item()},          {"object", "realtime.item"},
                       {"type", "message"},     {"role", "user"},
                       {"status", "completed"}, {"content", Json::array({{{"type", "input_audio"}}})}};
    const Json added{{"item", message}, {"previous_item_id", previous}};
    send(beta_ ? "conversation.item.created" : "conversation.item.added", added);
    if (!beta_) send("conversation.item.done", added);
    const Json usage{{"type", "duration"}, {"seconds", text_.empty() ? 0 : rounded(to_seconds(end - start_), 3)}};
    send("conversation.item.input_audio_transcription.completed",
         {{"item_id", item()}, {"content_index", 0}, {"transcript", text_}, {"usage", usage}});
    text_.clear();
    ++items_;
  }

  void drop_item() {
    const std::scoped_lock lock(mutex_);
    if (!std::exchange(text_, {}).empty()) ++items_;
  }

  void close() {
    if (const auto queue = queue_.lock()) queue->close();
  }

 private:
  static std::int64_t milliseconds(Duration time) { return time / std::chrono::milliseconds(1); }
  std::string item() const { return formatted("item_{}", items_ + 1); }

  const std::weak_ptr<SendQueue> queue_;  ///< The connection owns the session.
  const bool beta_;
  std::atomic<std::int64_t> events_ = 0;
  std::mutex mutex_;
  std::int64_t items_ = 0;
  std::string text_;
  Duration start_{};
};

/// Takes one client's messages, one at a time. The sound up to each commit is a stream of its own.
class RealtimeSession {
 public:
  RealtimeSession(speech::Service& service, speech::Request request)
      : service_(service), settings_{std::move(request)} {}

  void start(const std::shared_ptr<SendQueue>& queue, bool beta) {
    events_ = std::make_shared<RealtimeEvents>(queue, beta);
    tell_session(beta ? "transcription_session.created" : "session.created", beta);
  }

  void receive(Incoming message) {
    // Deep nesting would cost stack when a member is copied.
    const auto shallow = [](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) { return depth < 16; };
    const Json event = message.binary ? Json() : Json::parse(message.bytes, shallow, false);
    if (const Result<> taken = take(event, message.ready); !taken)
      events_->refuse(taken.error(),
                      event.contains("event_id") && event["event_id"].is_string() ? event["event_id"] : Json());
    if (message.ready) message.ready();
  }

 private:
  using Ready = std::move_only_function<void()>;

  /// What a stream's listener shares with the session.
  struct Ending {
    std::mutex mutex;
    bool done = false;
    bool cleared = false;
    bool commits = false;
    Ready ready;
  };

  /// It takes `ready` if the next message must wait.
  Result<> take(const Json& event, Ready& ready) {
    const std::string type = event.contains("type") && event["type"].is_string() ? event["type"] : "";
    if (type == "input_audio_buffer.append") return append(event, ready);
    if (type == "input_audio_buffer.commit") return commit(ready);
    if (type == "input_audio_buffer.clear") {
      clear();
      return {};
    }
    if (type == "session.update" || type == "transcription_session.update") return update(type, event, ready);
    return std::unexpected(Error{Fault::invalid,
                                 "this server only transcribes; send JSON whose type is session.update or "
                                 "input_audio_buffer.append, .commit or .clear",
                                 "type"});
  }

  Result<> update(const std::string& type, const Json& event, Ready& ready) {
    const auto next = settings_.updated(event.value("session", Json()));
    if (Result<> usable = next.and_then([&](const RealtimeSettings& it) { return service_.check(it.request); });
        !usable)
      return usable;
    settings_ = *next;
    tell_session(type + 'd', type != "session.update");
    if (stream_) finish(ready, false);
    return {};
  }

  Result<> append(const Json& event, Ready& ready) {
    auto sound = event.contains("audio") && event["audio"].is_string()
                     ? from_base64(event["audio"].get_ref<const std::string&>())
                     : std::nullopt;
    if (!sound) return std::unexpected(Error{Fault::invalid, "audio must be base64", "audio"});
    if (!stream_) {
      ending_ = std::make_shared<Ending>();
      auto opened = service_.open_stream(settings_.request, settings_.pcm_format(), listener());
      if (!opened) {
        // Sound after a gap would be taken for the whole.
        events_->refuse(opened.error());
        events_->close();
        return {};
      }
      stream_ = std::move(*opened);
    }
    std::string pcm = settings_.to_pcm(std::move(*sound));
    received_ += Duration(std::ssize(pcm) * 1'000'000 / media::bytes_per_second(settings_.pcm_format()));
    stream_->feed(std::move(pcm), std::exchange(ready, nullptr));
    return {};
  }

  Result<> commit(Ready& ready) {
    if (!stream_)
      return std::unexpected(Error{Fault::invalid, "the buffer is empty, so there is nothing to commit", "type"});
    finish(ready, true);
    return {};
  }

  void finish(Ready& ready, bool commits) {
    const std::scoped_lock lock(ending_->mutex);
    ending_->commits = commits;
    if (!ending_->done) ending_->ready = std::exchange(ready, nullptr);
    stream_->finish();
    finishing_ = std::move(stream_);
  }

  void clear() {
    if (stream_) {
      const std::scoped_lock lock(ending_->mutex);
      ending_->cleared = true;
    }
    stream_.reset();
    events_->drop_item();
    events_->send("input_audio_buffer.cleared");
  }

  speech::Listener listener() const {
    const auto unless_cleared = [ending = ending_](auto tell) {
      return [ending, tell = std::move(tell)](const auto& news) {
        const std::scoped_lock lock(ending->mutex);
        if (!ending->cleared) tell(news);
      };
    };
    const bool detects = settings_.detects_turns;
    // A commit is answered by an item, with words or without.
    const auto answered = std::make_shared<bool>(false);
    return {.partial = [](const speech::Transcript&) {},
            .final = unless_cleared([events = events_, offset = received_, detects](const speech::Transcript& heard) {
              events->add_words(heard, offset, detects);
            }),
            .done =
                [events = events_, ending = ending_, offset = received_, answered](const Result<Duration>& length) {
                  std::unique_lock lock(ending->mutex);
                  ending->done = true;
                  if (length && ending->commits && !*answered) events->end_item(offset + *length, false);
                  if (!length && !ending->cleared) {
                    events->refuse(length.error());
                    events->close();
                  }
                  Ready ready = std::exchange(ending->ready, nullptr);
                  lock.unlock();
                  if (ready) ready();
                },
            .pause = unless_cleared(
                [events = events_, ending = ending_, offset = received_, detects, answered](Duration end) {
                  if (!detects) return;
                  events->end_item(offset + end, true);
                  *answered = ending->commits;
                })};
  }

  void tell_session(const std::string& type, bool beta) {
    events_->send(type, {{"session", settings_.to_session("sess_1", beta)}});
  }

  speech::Service& service_;
  RealtimeSettings settings_;
  std::shared_ptr<RealtimeEvents> events_;
  Duration received_{};
  std::shared_ptr<Ending> ending_;
  std::unique_ptr<speech::Stream> stream_;
  std::unique_ptr<speech::Stream> finishing_;
};

struct RealtimeQuery {
  speech::Request request;
  std::string beta;
};

void read_realtime_query(Input& in, RealtimeQuery& query) {
  read_urgency(in, query.request.urgency);
  in.query("model", query.request.model, {"A speech model. Any other name leaves the configured one"});
  in.read(Place::header, "OpenAI-Beta", query.beta, {"realtime=v1 asks for the names of the beta"});
}

void serve_realtime(speech::Service* service, const Call& call, const RealtimeQuery& query) {
  if (!call.request().wants_websocket) return call.exchange->respond(error_reply(400, "this route is a WebSocket"));
  if (service == nullptr) return call.exchange->respond(error_reply(speech_is_off()));
  speech::Request request = query.request;
  // Clients name a conversation's model here, and the transcription's in their session.
  if (!speech::resolve_model(request.model, service->settings())) request.model.clear();
  const auto session = std::make_shared<RealtimeSession>(*service, std::move(request));
  session->start(call.exchange->accept_websocket(std::bind_front(&RealtimeSession::receive, session)),
                 query.beta.contains("realtime"));
}

}  // namespace

void add_realtime_route(Router& router, speech::Service* speech) {
  router.add({"GET",
              "/v1/realtime",
              Right::login,
              On::network,
              "transcribeRealtime",
              "A WebSocket that speaks OpenAI's Realtime protocol, for transcription",
              {101}},
             read_realtime_query, std::bind_front(serve_realtime, speech), Replies{{}, "The events of that protocol"});
}

}  // namespace watchword::server
