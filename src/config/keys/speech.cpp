#include "base/text.hpp"
#include "config/keys/keys.hpp"
#include "config/sources.hpp"

namespace watchword::config {
namespace {

using namespace std::chrono_literals;

/// A folder beside the file comes before a model of that name.
std::string read_speech_model(const Field& field) {
  const std::string model = read_model(field);
  const auto beside = resolve_path(model, *field.reading().folder);
  std::error_code ignored;
  return std::filesystem::is_directory(beside, ignored) ? beside.string() : model;
}

Value declare_precision(Precision& precision) {
  const auto read = [](const Field& field) {
    if (to_lower(field.text()) == "float32") return Precision::exact;
    return static_cast<Precision>(as::read_choice(field, {"int8", "float", "half"}));
  };
  const char* const current = std::array{"int8", "float", "half"}.at(std::to_underlying(precision));
  return as::custom(Value::Kind::choice, precision, read, current).among({"int8", "float", "float32", "half"});
}

Value declare_subtitles(Subtitles& limits) {
  return as::map({
      {"line_length", as::integer(limits.line_length, 10, 1000), "A line has at most this many characters."},
      {"lines", as::integer(limits.lines, 1, 4), "A cue has at most this many lines."},
      {"characters_per_second", as::integer(limits.characters_per_second, 5, 1000),
       "A cue stays long enough to be read at this speed, where the speech allows."},
      {"shortest", as::duration(limits.shortest, 10ms, 3s), "A cue stays at least this long, where the speech allows."},
      {"longest", as::duration(limits.longest, 3s, 1min), "A cue stays at most this long."},
      {"gap", as::duration(limits.gap, 0s, 250ms), "This much time lies between two cues."},
  });
}

}  // namespace

Value declare_speech(Server& server) {
  Speech& speech = server.speech;
  return as::map({
      {"enabled", as::flag(speech.enabled), "`false` downloads and loads nothing."},
      {"model", as::text(speech.model, read_speech_model),
       "Name any Whisper [model](models.md) on Hugging Face, or a folder that holds one."},
      {"device", declare_device(speech.device).otherwise("the top level's `device`"), "The speech model runs here."},
      {"precision", declare_precision(speech.precision),
       "`float`, or `float32`, takes more memory and time. A GPU always takes `half`, which is slow on a CPU."},
      {"language", as::text(speech.language).otherwise("detected"),
       "This is for requests that name none. It helps short commands, whose language is hard to tell."},
      {"voice_threshold", as::fraction(speech.voice_threshold),
       "Sound this likely to be speech is transcribed. 0 turns [voice detection](speech.md#windows) off."},
      {"keywords", as::words(speech.keywords, &Field::phrases),
       "These [names and terms](speech.md#vocabulary) are favoured in every request and on every camera."},
      {"subtitles", declare_subtitles(speech.subtitles), "These are the limits of [subtitles](subtitles.md)."},
      {"models", as::words(speech.models),
       "A request may ask for one of these in place of `model`. It is downloaded and loaded when first asked for."},
      {"models_memory", as::size(speech.models_memory_bytes),
       "Those models may take this much memory together. The one that was used longest ago makes room."},
      {"max_upload", as::size(speech.max_upload_bytes), "A larger file is refused with 413."},
      {"max_duration", as::duration(speech.max_duration, 1s, 240h), "A longer file is refused with 413."},
      {"max_spool", as::size(speech.max_spool_bytes),
       "All uploads together may take this much of the data folder. More are refused with 429."},
      {"max_jobs", as::integer(speech.max_jobs, 1, 10'000),
       "This many files may be arriving, waiting or running. More are refused with 429."},
      {"max_streams", as::integer(speech.max_streams, 1, 1'000), "Further live streams are refused with 429."},
      {"max_wait", as::duration(speech.max_wait, 100ms, 24h),
       "Files are refused with 429 while more work than this waits."},
      {"short_first", as::flag(speech.short_first), "Short clips pass long ones. `false` is first come, first served."},
      {"niceness", as::integer(speech.niceness, 0, 19),
       "The speech workers run at this niceness. Lower makes cameras' frames wait for speech."},
      {"grpc", declare_service_address(server.grpc),
       "[gRPC](grpc.md) listens at this `HOST:PORT`. A port alone is on loopback."},
      {"wyoming", declare_service_address(server.wyoming),
       "[Home Assistant](home-assistant.md) is served at this `HOST:PORT`. A port alone is on loopback."},
      {"wyoming_clients", as::words(server.wyoming_clients),
       "These addresses or networks may use Wyoming from beyond loopback. The protocol has no login."},
  });
}

}  // namespace watchword::config
