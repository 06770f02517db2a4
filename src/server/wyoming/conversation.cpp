#include "server/wyoming/conversation.hpp"

#include "base/text.hpp"
#include "base/version.hpp"
#include "server/wyoming/framing.hpp"

namespace watchword::wyoming {
namespace {

using nlohmann::json;

constexpr std::size_t max_backlog_bytes = 64 << 10;  ///< In each direction.
constexpr std::size_t max_text_bytes = 1 << 20;
constexpr std::size_t max_prompt_bytes = 600;  ///< About what fits in Whisper's prompt.

std::string text_of(const json& value) { return value.is_string() ? value.get<std::string>() : ""; }

/// Names come before terms, so they are the ones kept when there are too many.
std::string prompt_of(json& data) {
  std::string prompt;
  for (const char* key : {"transcript_names", "transcript_terms"}) {
    for (const json& entry : data[key]) {
      const std::string text = text_of(entry);
      if (text.empty() || prompt.size() + text.size() > max_prompt_bytes) continue;
      prompt += (prompt.empty() ? "" : ", ") + text;
    }
  }
  return prompt.empty() ? prompt : prompt + ".";
}

Result<media::PcmFormat> format_of(json& data) {
  for (const char* key : {"rate", "width", "channels"}) {
    if (!data[key].is_number_unsigned() || data[key] == 0 || data[key] > std::numeric_limits<int>::max()) {
      return fail(Fault::invalid, "audio needs `{}`, as a whole number above 0", key);
    }
  }
  using enum media::PcmFormat::Encoding;
  constexpr std::array encodings{u8, s16, s24, s32};
  const auto width = data["width"].get<std::size_t>();
  if (width > encodings.size()) return fail(Fault::invalid, "`width` must be 1, 2, 3 or 4 bytes, not {}", width);
  return media::PcmFormat{data["rate"].get<int>(), data["channels"].get<int>(), encodings[width - 1]};
}

Event info_event(const std::string& model_name, std::span<const speech::Language> languages) {
  const auto artifact = [](std::string_view name, std::string_view description) {
    return json{{"name", name},
                {"description", description},
                {"installed", true},
                {"version", version},
                {"attribution", {{"name", "OpenAI"}, {"url", "https://github.com/openai/whisper"}}}};
  };
  json model = artifact(model_name, "Whisper");
  for (const speech::Language& language : languages) model["languages"].push_back(language.code);
  json program = artifact("Watchword", "Speech to text with Whisper");
  program["models"].push_back(std::move(model));
  // Versions of the protocol disagree on whether a transcript-chunk adds to the last one or replaces it.
  program["supports_transcript_streaming"] = false;
  Event info{.type = "info"};
  info.data["asr"].push_back(std::move(program));
  return info;
}

std::string_view code_of(Fault fault) {
  switch (fault) {
    case Fault::invalid:
      return "invalid";
    case Fault::too_large:
      return "too-large";
    case Fault::overloaded:
      return "overloaded";
    case Fault::unavailable:
    case Fault::cancelled:
      return "unavailable";
    default:
      return "internal";
  }
}

}  // namespace

/// One request, from `transcribe` to `transcript`.
struct Conversation::Utterance {
  speech::Request request;
  json context;
  media::PcmFormat format;
  std::string text;
  std::string language;
};

Conversation::Conversation(speech::Service& service, Post post)
    : service_(service),
      post_(std::move(post)),
      decoder_(std::make_unique<Decoder>()),
      utterance_(std::make_unique<Utterance>()) {}

Conversation::~Conversation() = default;

template <class Method>
auto Conversation::relay(Method method) {
  return [this, method, post = post_, stream = streams_opened_](const auto&... arguments) {
    post([=, this] {
      if (stream_ && stream == streams_opened_) std::invoke(method, this, arguments...);
    });
  };
}

void Conversation::receive(std::string_view bytes) {
  if (failed_) return;
  decoder_->append(bytes);
  starved_ = false;
}

bool Conversation::wants_input() const { return failed_ || starved_ || decoder_->unread_bytes() < max_backlog_bytes; }

void Conversation::advance() {
  if (waits_for_ == Wait::model) describe();
  while (!failed_ && !starved_ && waits_for_ == Wait::nothing && output_.size() < max_backlog_bytes) {
    const Result<> handled = decoder_->next().and_then([&](std::optional<Event> event) {
      starved_ = !event;
      return event ? handle(std::move(*event)) : Result<>();
    });
    if (!handled) fail_with(handled.error());
  }
}

void Conversation::fail_with(const Error& error) {
  if (std::exchange(failed_, true)) return;
  output_ += encode({"error", {{"text", error.message}, {"code", code_of(error.fault)}}});
  waits_for_ = Wait::nothing;
  stream_.reset();
}

Result<> Conversation::handle(Event event) {
  if (event.type == "audio-chunk") return hear(std::move(event));
  if (event.type == "describe") {
    describe();
  } else if (event.type == "ping") {
    output_ += encode({"pong", {{"text", event.data["text"]}}});
  } else if (event.type == "transcribe") {
    // There is one model, so `name` chooses nothing.
    stream_.reset();
    *utterance_ = {.request = {.language = text_of(event.data["language"]), .prompt = prompt_of(event.data)},
                   .context = event.data["context"]};
  } else if (event.type == "audio-start") {
    // Each chunk has the format too, so the first one opens the stream.
    stream_.reset();
    *utterance_ = {.request = utterance_->request, .context = utterance_->context};
  } else if (event.type == "audio-stop") {
    end_utterance();
  }
  return {};
}

/// Home Assistant keeps the first list of languages that it gets, so it gets none before the model has loaded.
void Conversation::describe() {
  using enum infer::ModelStatus::State;
  const infer::ModelStatus model = service_.model();
  waits_for_ = model.state == loading ? Wait::model : Wait::nothing;
  if (model.state == ready) output_ += encode(info_event(model.name, service_.languages()));
  if (model.state == failed) {
    fail_with({Fault::unavailable, formatted("speech model {} is not ready: {}", model.name, model.note)});
  }
}

Result<> Conversation::hear(Event chunk) {
  const Result<media::PcmFormat> format = format_of(chunk.data);
  if (!format) return std::unexpected(format.error());
  if (!stream_) {
    if (Result<> opened = open_stream(*format); !opened) return opened;
  }
  const media::PcmFormat& first = utterance_->format;
  if (format->sample_rate != first.sample_rate || format->channels != first.channels ||
      format->encoding != first.encoding) {
    return fail(Fault::invalid, "the audio's format must stay the same until audio-stop");
  }
  waits_for_ = Wait::room;
  stream_->feed(std::move(chunk.payload), relay([](Conversation* self) { self->waits_for_ = Wait::nothing; }));
  return {};
}

Result<> Conversation::open_stream(media::PcmFormat format) {
  ++streams_opened_;
  auto stream = service_.open_stream(
      utterance_->request, format, {.final = relay(&Conversation::add_words), .done = relay(&Conversation::conclude)});
  if (!stream) return std::unexpected(stream.error());
  stream_ = std::move(*stream);
  utterance_->format = format;
  return {};
}

void Conversation::end_utterance() {
  if (!stream_) return conclude(Duration{});
  waits_for_ = Wait::transcript;
  stream_->finish();
}

void Conversation::add_words(const speech::Transcript& transcript) {
  for (const speech::Segment& segment : transcript.segments) utterance_->text += segment.text;
  if (utterance_->language.empty()) utterance_->language = transcript.language;
  if (utterance_->text.size() > max_text_bytes) {
    fail_with({Fault::too_large, "a transcript may be 1 MiB at most; send audio-stop sooner"});
  }
}

void Conversation::conclude(const Result<Duration>& outcome) {
  if (!outcome) return fail_with(outcome.error());
  Event transcript{"transcript", {{"text", trim(utterance_->text)}}};
  if (!utterance_->language.empty()) transcript.data["language"] = utterance_->language;
  if (!utterance_->context.is_null()) transcript.data["context"] = utterance_->context;
  output_ += encode(transcript);
  waits_for_ = Wait::nothing;
  stream_.reset();
  *utterance_ = {};
}

}  // namespace watchword::wyoming
