#include "store/event.hpp"

#include <nlohmann/json.hpp>

#include "base/format.hpp"
#include "base/number.hpp"

namespace watchword::store {

nlohmann::json to_json(const Event& event) {
  nlohmann::json shown = {
      {"id", event.id}, {"camera", event.camera}, {"type", event.type}, {"time", format_rfc3339(event.time)}};
  if (event.media_time) shown["media_time"] = rounded(*event.media_time, 4);
  if (event.track) {
    shown["track"] = event.track->id;
    shown["label"] = event.track->label;
    shown["score"] = rounded(event.track->score, 4);
    for (const float side : event.track->box) shown["box"].push_back(rounded(side, 4));
  }
  if (!event.zone.empty()) shown["zone"] = event.zone;
  if (!event.line.empty()) shown["line"] = event.line;
  if (!event.direction.empty()) shown["direction"] = event.direction;
  if (!event.heading.empty()) shown["heading"] = event.heading;
  if (!event.text.empty()) shown["text"] = event.text;
  for (const SpokenWord& word : event.words) {
    shown["words"].push_back({{"word", word.text},
                              {"start", format_rfc3339(event.time + word.start)},
                              {"end", format_rfc3339(event.time + word.end)}});
  }
  if (!event.words.empty()) shown["end"] = format_rfc3339(event.end());
  if (event.match) shown["match"] = format_rfc3339(*event.match);
  if (event.id != 0) shown["clip"] = formatted("/api/v1/events/{}/clip.mp4", event.id);
  if (event.has_thumbnail) shown["thumbnail"] = formatted("/api/v1/events/{}/thumbnail.jpg", event.id);
  return shown;
}

}  // namespace watchword::store
