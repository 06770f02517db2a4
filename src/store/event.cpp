#include "store/event.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/format.hpp"

namespace watchword::store {
namespace {

double four_decimals(double value) { return std::round(value * 1e4) / 1e4 + 0.0; }  // The sum makes -0 into 0.

}  // namespace

nlohmann::json to_json(const Event& event) {
  nlohmann::json shown = {
      {"id", event.id}, {"camera", event.camera}, {"type", event.type}, {"time", format_rfc3339(event.time)}};
  if (event.media_time) shown["media_time"] = four_decimals(*event.media_time);
  if (event.track) {
    shown["track"] = event.track->id;
    shown["label"] = event.track->label;
    shown["score"] = four_decimals(event.track->score);
    for (const float side : event.track->box) shown["box"].push_back(four_decimals(side));
  }
  if (!event.zone.empty()) shown["zone"] = event.zone;
  if (!event.line.empty()) shown["line"] = event.line;
  if (!event.direction.empty()) shown["direction"] = event.direction;
  if (!event.text.empty()) shown["text"] = event.text;
  if (event.has_thumbnail) shown["thumbnail"] = formatted("/api/v1/events/{}/thumbnail.jpg", event.id);
  return shown;
}

}  // namespace watchword::store
