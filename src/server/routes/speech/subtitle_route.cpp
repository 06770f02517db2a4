// Cues for a transcript that someone has corrected.
#include "base/text.hpp"
#include "server/routes/routes.hpp"
#include "server/routes/speech/speech_request.hpp"
#include "speech/subtitles/cues.hpp"
#include "speech/subtitles/formats.hpp"

namespace watchword::server {
namespace {

struct Script {
  std::vector<speech::Segment> words;  ///< Each is a segment of its own.
  SubtitleLimits limits;
  bool names_in_text = false;
};

void describe_script_word(JsonObject& out, const speech::Segment& word) {
  out.add("text", word.text, "With the space before it, if it has one");
  speech::describe_span(out, {word.start, word.end});
  out.add_if(false, "speaker", word.speaker);
  out.add_if(false, "channel", 0);
}

void describe_script(JsonObject& out, const Script& script) {
  out.name("Script");
  out.add("words", script.words, describe_script_word, "In the order in which they are spoken");
}

std::optional<speech::Segment> script_word(const Json& given) {
  constexpr double latest = 1e7;
  constexpr std::size_t longest_text = 1000;
  const auto member = [&](const char* key, const Json& usual = {}) { return given.contains(key) ? given[key] : usual; };
  const auto is_time = [](const Json& value) { return value.is_number() && value >= 0 && value <= latest; };
  const auto is_text = [](const Json& value) {
    return value.is_string() && value.get_ref<const std::string&>().size() <= longest_text;
  };
  const auto time = [&](const char* key) {
    return std::chrono::round<Duration>(std::chrono::duration<double>(member(key).get<double>()));
  };
  if (!is_text(member("text")) || !is_text(member("speaker", "")) || !is_time(member("start")) ||
      !is_time(member("end")))
    return std::nullopt;
  return speech::Segment{.words = {{time("start"), time("end"), member("text")}},
                         .speaker = member("speaker", ""),
                         .channel = member("channel") == 1 ? 1 : 0};
}

void read_script(Input& in, Script& script) {
  read_subtitle_limits(in, Place::query, script.limits);
  in.query("names_in_text", script.names_in_text,
           {"Write a speaker's name before the first words of each turn, as SRT needs"});
  Json body;
  in.settings(body, "Script");
  const bool has_words = body.contains("words") && body["words"].is_array();
  in.require(has_words, "words", "must be a list");
  for (const Json& given : has_words ? body["words"] : Json::array()) {
    const auto word = script_word(given);
    in.require(word.has_value(), "words", "must each have a text of at most 1,000 bytes, a start and an end");
    if (word) script.words.push_back(*word);
  }
}

void describe_cue(JsonObject& out, const speech::Cue& cue) {
  out.name("Cue");
  speech::describe_span(out, cue.span);
  out.add("lines", cue.lines);
  out.add_if(!cue.speaker.empty(), "speaker", cue.speaker);
}

void describe_cues(JsonObject& out, const std::vector<speech::Cue>& cues) { out.add("cues", cues, describe_cue); }

}  // namespace

void add_subtitle_route(Router& router, speech::Service* speech) {
  const auto lay_out = [speech](const Call& call, const Script& script) {
    const config::Subtitles limits =
        script.limits.over(speech == nullptr ? config::Subtitles() : speech->settings().subtitles);
    const auto cues =
        speech::make_cues(script.words, limits, script.names_in_text ? speech::Names::in_text : speech::Names::apart);
    call.exchange->respond(json_reply(to_json(cues, describe_cues)));
  };
  // The body's schema is written with the answer's.
  const Content answer{"application/json", [](Json& schemas) {
                         schema_of(describe_script, schemas);
                         return schema_of(describe_cues, schemas);
                       }};
  router.add({"POST", "/api/v1/subtitles", Right::login, On::database, "makeCues", "Break timed words into subtitles"},
             read_script, lay_out, Replies{{answer}});
}

}  // namespace watchword::server
