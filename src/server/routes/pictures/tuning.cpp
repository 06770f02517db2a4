// What a person who tunes a camera is shown: the settings in force, and what the analysis makes of each frame.
#include "server/routes/pictures/tuning.hpp"

#include <nlohmann/json.hpp>

#include "base/number.hpp"
#include "server/routes/replies.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {
namespace {

using nlohmann::json;

json describe_box(const Box& box) {
  return {rounded(box.left, 4), rounded(box.top, 4), rounded(box.width, 4), rounded(box.height, 4)};
}

json describe_boxes(const std::vector<Box>& boxes) {
  json described = json::array();
  std::ranges::transform(boxes, std::back_inserter(described), describe_box);
  return described;
}

/// The lengths of still and moving stretches in turn, row by row, starting with a still one.
json describe_mask(const vision::Foreground& mask) {
  std::vector<int> runs{mask.pixels.empty() ? mask.size.width * mask.size.height : 0};
  for (const std::uint8_t pixel : mask.pixels) {
    if ((pixel != 0) == (runs.size() % 2 == 1)) runs.push_back(0);
    ++runs.back();
  }
  return {{"width", mask.size.width}, {"height", mask.size.height}, {"runs", runs}};
}

json describe_search(const vision::SearchInsight& search) {
  json detections = json::array();
  for (const auto& [detection, weight] : search.detections) {
    detections.push_back({{"label", detection.label},
                          {"score", rounded(detection.score, 2)},
                          {"box", describe_box(detection.box)},
                          {"verdict", vision::weight_names.at(std::to_underlying(weight))}});
  }
  return {{"loop", search.loop == vision::Loop::region ? "region" : "sweep"},
          {"media_time", rounded(to_seconds(search.time), 3)},
          {"areas", describe_boxes(search.areas)},
          {"detections", detections}};
}

json describe_standing(const vision::TrackInsight& track) {
  json raised = json::array();
  for (const auto& [type, name] : track.raised) raised.push_back({{"type", type}, {"name", text_or_null(name)}});
  json described = describe_track(track.view);
  described.update({{"reason", vision::standing_names.at(std::to_underlying(track.standing))},
                    {"explanation", track.explanation},
                    {"notes", track.notes},
                    {"raised", raised}});
  return described;
}

json describe_loop(const config::Loop& loop, const std::string& model) {
  return {{"enabled", loop.enabled},
          {"model", model},
          {"size", loop.size},
          {"interval", to_seconds(loop.interval)},
          {"min_score", rounded(loop.min_score, 6)},
          {"label_score", rounded(loop.label_score, 6)}};
}

json describe_analysis(const config::Analysis& analysis) {
  const config::Vision& settings = analysis.vision;
  json sweep = describe_loop(settings.sweep, analysis.sweep_model);
  sweep["tiles"] = settings.sweep.tiles;
  return {{"labels", settings.labels},
          {"motion", {{"threshold", settings.motion.threshold}, {"min_area", rounded(settings.motion.min_area, 7)}}},
          {"tracker", {{"max_gap", to_seconds(settings.tracker.max_gap)}}},
          {"detector", {{"region", describe_loop(settings.region, analysis.region_model)}, {"sweep", sweep}}}};
}

Response tuning_reply(const camera::Fleet& fleet, const Call& call) {
  const auto snapshot = fleet.snapshot();
  const std::string& id = call.names.at("id");
  if (const auto camera = snapshot->find(id); !camera) return error_reply(camera.error());
  const config::Analysis& analysis = snapshot->configuration.find_camera(id)->analysis;
  std::set<std::string> labels;
  for (const std::string& model : {analysis.region_model, analysis.sweep_model}) {
    if (const auto detector = fleet.find_detector(model))
      labels.insert(detector->labels().begin(), detector->labels().end());
  }
  return json_reply({{"effective", describe_analysis(analysis)},
                     {"inherited", describe_analysis(snapshot->configuration.default_analysis())},
                     {"labels", labels}});
}

}  // namespace

json describe_track(const vision::TrackView& track) {
  return {{"id", track.id},
          {"label", track.label},
          {"score", rounded(track.score, 2)},
          {"box", describe_box(track.box)},
          {"confirmed", track.confirmed}};
}

json describe_insight(const std::string& camera, const camera::Observation& observation) {
  const vision::Insight& insight = *observation.insight;
  json described{{"kind", "tuning"},
                 {"camera", camera},
                 {"time", format_rfc3339(to_utc(observation.time))},
                 {"media_time", rounded(to_seconds(observation.time), 3)},
                 {"paused", insight.paused},
                 {"mask", describe_mask(insight.foreground ? *insight.foreground : vision::Foreground{{1, 1}})},
                 {"blobs", describe_boxes(insight.blobs)},
                 {"searches", json::array()},
                 {"tracks", json::array()}};
  std::ranges::transform(insight.searches, std::back_inserter(described["searches"]), describe_search);
  std::ranges::transform(insight.tracks, std::back_inserter(described["tracks"]), describe_standing);
  return described;
}

void add_tuning_route(Router& router, const Backend& backend) {
  router.reply("GET", "/api/v1/cameras/{id}/tuning", std::bind_front(tuning_reply, std::cref(backend.fleet)));
}

}  // namespace watchword::server
