// What a person who tunes a camera is shown: the settings in force, and what the analysis makes of each frame.
#include "server/routes/cameras/tuning.hpp"

#include "base/number.hpp"
#include "events/describe.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {
namespace {

void describe_mask(JsonObject& out, const vision::Foreground& mask) {
  std::vector<int> runs{mask.pixels.empty() ? mask.size.width * mask.size.height : 0};
  for (const std::uint8_t pixel : mask.pixels) {
    if ((pixel != 0) == (runs.size() % 2 == 1)) runs.push_back(0);
    ++runs.back();
  }
  out.add("width", mask.size.width);
  out.add("height", mask.size.height);
  out.add("runs", runs, "The lengths of still and moving stretches in turn, row by row, starting with a still one");
}

void describe_detection(JsonObject& out, const std::pair<vision::Detection, vision::Weight>& weighed) {
  out.add("label", weighed.first.label);
  out.add("score", rounded(weighed.first.score, 2));
  out.add("box", weighed.first.box);
  out.add("verdict", choice(weighed.second, vision::weight_names));
}

void describe_search(JsonObject& out, const vision::SearchInsight& search) {
  static constexpr std::array<std::string_view, 2> loops{"region", "sweep"};
  out.add("loop", choice(search.loop, loops));
  out.add("media_time", rounded(to_seconds(search.time), 3));
  out.add("areas", search.areas);
  out.add("detections", search.detections, describe_detection);
}

void describe_raised(JsonObject& out, const vision::RaisedEvent& event) {
  out.add("type", choice(event.type, events::type_names));
  out.add("name", text_or_null(event.name));
}

void describe_standing(JsonObject& out, const vision::TrackInsight& track) {
  out.extend(to_json(track.view, events::describe_track_view), events::describe_track_view);
  out.add("reason", choice(track.standing, vision::standing_names));
  out.add("explanation", track.explanation);
  out.add("notes", track.notes);
  out.add("raised", track.raised, describe_raised);
}

struct LoopTuning {
  config::Loop loop;
  std::string model;
  bool is_sweep = false;
};

void describe_loop(JsonObject& out, const LoopTuning& tuning) {
  out.name("LoopTuning");
  out.add("enabled", tuning.loop.enabled);
  out.add("model", tuning.model);
  out.add("size", tuning.loop.size);
  out.add("interval", to_seconds(tuning.loop.interval), "Seconds");
  out.add("min_score", rounded(tuning.loop.min_score, 6));
  out.add("label_score", rounded(tuning.loop.label_score, 6));
  out.add_if(tuning.is_sweep, "tiles", tuning.loop.tiles);
}

void describe_loops(JsonObject& out, const config::Analysis& analysis) {
  out.add("region", LoopTuning{analysis.vision.region, analysis.region_model}, describe_loop);
  out.add("sweep", LoopTuning{analysis.vision.sweep, analysis.sweep_model, true}, describe_loop);
}

void describe_motion(JsonObject& out, const config::Motion& motion) {
  out.add("threshold", motion.threshold);
  out.add("min_area", rounded(motion.min_area, 7));
}

void describe_tracker(JsonObject& out, const config::Tracker& tracker) {
  out.add("max_gap", to_seconds(tracker.max_gap), "Seconds");
}

void describe_analysis(JsonObject& out, const config::Analysis& analysis) {
  out.name("Tuning");
  out.add("labels", analysis.vision.labels);
  out.add("motion", analysis.vision.motion, describe_motion);
  out.add("tracker", analysis.vision.tracker, describe_tracker);
  out.add("detector", analysis, describe_loops);
}

struct Tuning {
  config::Analysis effective;
  config::Analysis inherited;
  std::set<std::string> labels;
};

void describe_tuning(JsonObject& out, const Tuning& tuning) {
  out.add("effective", tuning.effective, describe_analysis);
  out.add("inherited", tuning.inherited, describe_analysis);
  out.add("labels", tuning.labels, "All that its loaded models know");
}

Result<Tuning> find_tuning(const camera::Fleet& fleet, const Call& call) {
  const auto snapshot = fleet.snapshot();
  if (const auto camera = snapshot->find(call.id()); !camera) return std::unexpected(camera.error());
  Tuning tuning{snapshot->configuration.find_camera(call.id())->analysis, snapshot->configuration.default_analysis()};
  for (const std::string& model : {tuning.effective.region_model, tuning.effective.sweep_model}) {
    if (const auto detector = fleet.find_detector(model))
      tuning.labels.insert(detector->labels().begin(), detector->labels().end());
  }
  return tuning;
}

}  // namespace

void describe_insight(JsonObject& out, const CameraFrame& frame) {
  const vision::Insight insight = frame.observation.insight ? *frame.observation.insight : vision::Insight();
  out.name("TuningMessage");
  out.add("kind", Choice{"tuning"});
  add_moment(out, frame);
  out.add("paused", insight.paused);
  out.add("mask", insight.foreground ? *insight.foreground : vision::Foreground{{1, 1}}, describe_mask);
  out.add("blobs", insight.blobs);
  out.add("searches", insight.searches, describe_search);
  out.add("tracks", insight.tracks, describe_standing);
}

void add_tuning_route(Router& router, const camera::Fleet& fleet) {
  router.add(live({"GET", "/api/v1/cameras/{id}/tuning", Right::camera_admin, On::network, "getTuning",
                   "The settings of the analysis in force, and those that it would have without its own"}),
             std::bind_front(find_tuning, std::cref(fleet)), describe_tuning);
}

}  // namespace watchword::server
