#include "server/routes/speech/speech_request.hpp"

#include <ranges>

#include "base/base64.hpp"
#include "base/text.hpp"
#include "speech/service/request.hpp"

namespace watchword::server {
namespace {

/// A form repeats the field, which gives a line for each. Where commas part items too, one field can hold them all.
std::vector<std::string> read_items(Input& in, Place place, const std::string& name, const char* about,
                                    bool by_commas) {
  std::string text;
  in.read(place, place == Place::form ? name + "[]" : name, text, {about});
  if (by_commas && !text.contains('\n')) std::ranges::replace(text, ',', '\n');
  std::vector<std::string> items;
  for (const auto line : std::views::split(text, '\n')) {
    if (const std::string_view item = trim(std::string_view(line)); !item.empty()) items.emplace_back(item);
  }
  return items;
}

void read_voices(Input& in, std::vector<speech::VoiceSample>& voices) {
  const auto names = read_items(in, Place::form, "known_speaker_names", "One for each reference", false);
  const auto samples = read_items(in, Place::form, "known_speaker_references",
                                  "A few seconds of that voice, as a data URL in base64", false);
  in.require(names.size() == samples.size(), "known_speaker_references", "must be as many as known_speaker_names");
  for (std::size_t at = 0; at < std::min(names.size(), samples.size()); ++at) {
    const auto file = from_base64(std::string_view(samples[at]).substr(samples[at].rfind(',') + 1));
    in.require(file.has_value(), "known_speaker_references", "must be data URLs in base64");
    voices.push_back({names[at], file.value_or("")});
  }
}

}  // namespace

void read_speech_request(Input& in, Place place, speech::Request& request) {
  in.read(place, "model", request.model, {"whisper-1 is the configured one"});
  in.read(place, "language", request.language);
  request.language = std::string(trim(request.language));
  request.languages = read_items(in, place, "languages", "Those that may be detected", true);
  in.read(place, "prompt", request.prompt);
  in.require(is_utf8(request.prompt), "prompt", "must be UTF-8 text");
  request.keywords = read_items(in, place, "keywords", "Names and terms to favour", true);
  in.read(place, "temperature", request.temperature, {.least = 0, .most = 1});
  in.read(place, "beam_size", request.beams, {.least = 1, .most = speech::Request::most_beams});
  in.read(place, "voice_threshold", request.voice_threshold,
          {.about = "0 turns voice detection off", .least = 0, .most = 1});
  std::string speakers;
  in.read(place, "speakers", speakers, {"auto, or how many there are"});
  if (!trim(speakers).empty()) in.take_result(request.speakers.emplace(), speech::read_speaker_count(speakers));
}

void read_file_request(Input& in, speech::Request& request, std::string& format) {
  read_speech_request(in, Place::form, request);
  in.read(Place::form, "chunking_strategy[threshold]", request.voice_threshold,
          {.about = "OpenAI's name for voice_threshold", .least = 0, .most = 1});
  in.read(Place::form, "track", request.track, {"A sound track's number, from 1, or its language"});
  read_voices(in, request.voices);
  for (const std::string& granularity :
       read_items(in, Place::form, "timestamp_granularities", "word or segment", true)) {
    in.require(granularity == "word" || granularity == "segment", "timestamp_granularities",
               "may hold word and segment");
    request.words |= granularity == "word";
  }
  in.read(Place::form, "response_format", format, {.choices = transcript_formats});
  if (!request.speakers && (format == "diarized_json" || format == "rttm")) request.speakers = 0;
}

config::Subtitles SubtitleLimits::over(config::Subtitles settings) const {
  const auto time = [](std::optional<double> seconds, Duration usual) {
    return seconds ? std::chrono::round<std::chrono::milliseconds>(std::chrono::duration<double>(*seconds)) : usual;
  };
  return {line_length.value_or(settings.line_length),
          lines.value_or(settings.lines),
          characters_per_second.value_or(settings.characters_per_second),
          time(shortest, settings.shortest),
          time(longest, settings.longest),
          time(gap, settings.gap)};
}

void read_subtitle_limits(Input& in, Place place, SubtitleLimits& limits) {
  in.read(place, "line_length", limits.line_length, {.least = 10, .most = 1000});
  in.read(place, "lines", limits.lines, {.least = 1, .most = 4});
  in.read(place, "characters_per_second", limits.characters_per_second, {.least = 5, .most = 1000});
  in.read(place, "shortest_cue", limits.shortest, {.about = "Seconds", .least = 0.01, .most = 3});
  in.read(place, "longest_cue", limits.longest, {.about = "Seconds", .least = 3, .most = 60});
  in.read(place, "cue_gap", limits.gap, {.about = "Seconds", .least = 0, .most = 0.25});
}

void read_urgency(Input& in, speech::Urgency& urgency) {
  std::string priority;
  std::string deadline;
  in.read(Place::header, "X-Priority", priority, {"low, normal (the default), high or critical"});
  in.read(Place::header, "X-Deadline-Ms", deadline,
          {"From the request's arrival to its whole result. 429 if it cannot be kept, and 504 if it is missed"});
  in.take_result(urgency, speech::read_urgency(priority, deadline, in.caller().max_priority));
  urgency.account = in.caller().account;
  urgency.token = in.caller().token;
}

}  // namespace watchword::server
