#include <memory>

#include "config/keys/keys.hpp"
#include "config/sources.hpp"

namespace watchword::config {
namespace {

using namespace std::chrono_literals;

Value declare_loop(Loop& loop, std::string& model) {
  const auto check_size = [&loop](const Field& field) {
    if (loop.size > 0 && loop.size < 32) field.refuse("must be at least 32 pixels, or 0 to let the model choose");
  };
  return as::map({
      {"enabled", as::flag(loop.enabled),
       "With both loops off, a camera reports objects only if its `labels` include `unknown`."},
      {"model", as::text(model, read_model).otherwise("`model`"),
       "This loop's own model takes further memory. One set at the top level wins over a camera's `model`."},
      {"size", as::integer(loop.size, 0, 4096).then(check_size),
       "The longest side of the model's input is at least 32 pixels; 0 lets the model choose. CPU time grows with its "
       "square."},
      {"interval", as::duration(loop.interval, 0s, 24h),
       "Two runs are at least this far apart. Twice as long halves the greatest cost, and labels come later."},
      {"min_score", as::fraction(loop.min_score), "Weaker detections are dropped; stronger ones can continue a track."},
      {"label_score", as::fraction(loop.label_score),
       "A detection this strong can start or label a track. Lower gives fewer misses and more false labels."},
  });
}

Value declare_sweep(Analysis& analysis) {
  Value sweep = declare_loop(analysis.vision.sweep, analysis.sweep_model);
  sweep.keys.push_back(
      {"tiles", as::integer(analysis.vision.sweep.tiles, 1, 8),
       "From 2 up, N × N overlapping parts are searched too. That finds smaller things, for N² more runs."});
  sweep.keys.push_back(
      {"delay", as::duration(analysis.sweep_delay, 0s, 1min), "This is added to each sweep, to try out a slow model."});
  return sweep;
}

}  // namespace

std::string read_model(const Field& field) {
  std::string model = field.text();
  if (!field.reading().folder) return model;
  const auto path = resolve_path(model, *field.reading().folder);
  const bool nested = model.contains('/');
  const bool onnx = model.ends_with(".onnx");
  std::error_code ignored;
  const bool is_path = model.starts_with('.') || model.starts_with("~/") || (nested && onnx) ||
                       ((nested || onnx) && std::filesystem::exists(path, ignored));
  return is_path ? field.respell(path.string()) : model;
}

Value declare_detector(Analysis& analysis) {
  const auto model = std::make_shared<std::string>(analysis.region_model);
  const auto share_model = [&analysis, model](const Field& field) {
    if (!field.has({"model"})) return;
    if (!field.has({"region", "model"})) analysis.region_model = *model;
    if (!field.has({"sweep", "model"})) analysis.sweep_model = *model;
  };
  Value detector = as::map({
      {"model", as::text(*model, read_model),
       "Give a model's name, a file in the models folder, or a path. `auto` is the best that can be had.",
       trait::always_shown},
      {"region", declare_loop(analysis.vision.region, analysis.region_model).called("Loop"),
       "This loop detects on crops of what moves."},
      {"sweep", declare_sweep(analysis).called("Sweep"), "This loop detects on the whole picture."},
  });
  return std::move(detector).then(share_model).called("CameraDetector");
}

}  // namespace watchword::config
