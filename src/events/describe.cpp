#include "events/describe.hpp"

#include "base/format.hpp"
#include "base/number.hpp"
#include "events/labels.hpp"

namespace watchword::events {
namespace {

struct TimedWord {
  std::string_view text;
  TimeRange range;
};

void describe_word(JsonObject& out, const TimedWord& word) {
  out.add("word", word.text);
  out.add("start", word.range.from);
  out.add("end", word.range.to);
}

void describe_point(JsonObject& out, const PathPoint& point) {
  out.add("time", point.time);
  out.add("box", point.box);
}

std::string thumbnail_path(const Event& event) { return formatted("/api/v1/events/{}/thumbnail.jpg", event.id); }

/// "a, b and c".
std::string series(const std::vector<std::string>& parts) {
  std::string text;
  for (std::size_t index = 0; index < parts.size(); ++index)
    text += (index == 0 ? "" : index + 1 == parts.size() ? " and " : ", ") + parts[index];
  return text;
}

std::string counted(const std::string& label, bool several) {
  if (label == unknown_label) return "something";
  if (!several) return (std::string_view("aeiou").contains(label.front()) ? "an " : "a ") + label;
  return label == "person" ? "people" : label == "bus" ? "buses" : label.ends_with('s') ? label : label + "s";
}

}  // namespace

void describe_event(JsonObject& out, const Event& event) {
  out.name("Event");
  out.add("id", event.id);
  out.add("camera", event.camera);
  out.add("type", choice(event.type, type_names));
  out.add("time", event.time);
  out.add_if(event.media_time != MediaTime(), "media_time", rounded(to_seconds(event.media_time), 4));

  const TrackView track = event.track.value_or(TrackView());
  out.add_if(event.track.has_value(), "track", track.id);
  out.add_if(event.track.has_value(), "label", track.label);
  out.add_if(event.track.has_value(), "score", rounded(track.score, 4));
  out.add_if(event.track.has_value(), "box", track.box);
  out.add_if(!event.zone.empty(), "zone", event.zone);
  out.add_if(!event.line.empty(), "line", event.line);
  out.add_if(!event.direction.empty(), "direction", Choice{event.direction, direction_names});
  out.add_if(!event.heading.empty(), "heading", Choice{event.heading, heading_names},
             "The way that a crossing went in the picture. It stays as it was when the line is turned");

  std::vector<TimedWord> words;
  words.reserve(event.words.size());
  for (const auto& [text, start, end] : event.words) words.push_back({text, {event.time + start, event.time + end}});
  out.add_if(!event.text.empty(), "text", event.text);
  out.add_if(!event.speaker.empty(), "speaker", event.speaker, "A letter that stands for one voice on this camera");
  out.add_if(!words.empty(), "words", words, describe_word);
  out.add_if(!words.empty(), "end", event.end(), "Of the last word");

  out.add_if(event.id != 0, "clip", formatted("/api/v1/events/{}/clip.mp4", event.id), "The path of its MP4");
  out.add_if(event.has_thumbnail, "thumbnail", thumbnail_path(event), "The path of its JPEG");
}

void describe_track_view(JsonObject& out, const TrackView& track) {
  out.name("Track");
  out.add("id", track.id);
  out.add("label", track.label);
  out.add("score", rounded(track.score, 2));
  out.add("box", track.box);
  out.add("confirmed", track.confirmed, "False while it raises no events");
}

void describe_track(JsonObject& out, const Event& end) {
  const TrackView track = end.track.value_or(TrackView());
  const TrackSummary summary = end.summary ? *end.summary : TrackSummary();
  out.name("FinishedTrack");
  out.add("id", track.id, "As in its events' `track`");
  out.add("camera", end.camera);
  out.add("label", track.label);
  out.add("score", rounded(track.score, 4));
  out.add("start", summary.start);
  out.add("end", end.time);
  out.add("path", summary.path, describe_point, "Thinned to 64 points at most");
  out.add("zones", summary.zones);
  out.add("lines", summary.lines);
  out.add_or_null(end.has_thumbnail, "picture", thumbnail_path(end), "The path of its best picture");
}

void describe_visit(JsonObject& out, const Visit& visit) {
  const auto path = [&](std::string_view leaf) { return formatted("/api/v1/visits/{}/{}", visit.id, leaf); };
  std::vector<std::int64_t> tracks;
  std::ranges::transform(visit.visitors, std::back_inserter(tracks), &Visitor::track);
  out.name("Visit");
  out.add("id", visit.id);
  out.add("camera", visit.camera);
  out.add("start", visit.start);
  out.add_or_null(!visit.lasts, "end", visit.end, "Null while it lasts");
  out.add("severity", choice(visit.severity, severity_names));
  out.add("summary", summarise(visit), "Who came, in English, such as \"a person and a dog in porch\"");
  out.add("labels", visit.labels());
  out.add("zones", visit.zones());
  out.add("lines", visit.lines());
  out.add("tracks", tracks, "As in the events' `track`");
  out.add("triggers", visit.triggers, "The names of the doorbells and sensors that were set off");
  out.add("watchwords", visit.watchwords);
  out.add("text", visit.text, "What was said");
  out.add("revision", visit.revision, "Rises whenever any of this changes, or the picture");
  out.add("picture", path("picture.jpg"), "The path of its best frame");
  out.add("picture_time", visit.picture.time);
  out.add("preview", path("preview.jpg"), "The path of some of its frames, side by side");
  out.add("clip", path("clip.mp4"), "The path of its MP4");
}

std::string summarise(const Visit& visit) {
  std::vector<std::string> parts;
  for (const std::string& label : visit.labels()) parts.push_back(counted(label, visit.is_group(label)));
  std::string text = series(parts);
  if (const auto zones = visit.zones(); !zones.empty()) text += " in " + series(zones);
  if (!visit.triggers.empty()) text += (text.empty() ? "" : "; ") + series(visit.triggers);
  return text.empty() ? "a voice" : text;
}

std::string summarise(const Event& event) {
  const std::string_view phrase = info(event.type).phrase;
  if (event.subject() == Subject::words) return formatted("{}: {} \"{}\"", event.camera, phrase, event.text);
  std::string who;
  if (event.track) who = (event.track->label == unknown_label ? "something" : event.track->label) + " ";
  return formatted("{}: {}{}{}{}{}", event.camera, who, phrase, event.zone, event.line, event.text);
}

}  // namespace watchword::events
