// What a camera records, and for how long. Where the two programs differ, footage is kept for longer.
#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "config/frigate/document.hpp"

namespace watchword::config::frigate {
namespace {

constexpr double usual_event_days = 10;

std::string spell_days(double days) {
  days = std::min(days, 36'500.0);
  return days == std::floor(days) ? formatted("{}d", days) : formatted("{}h", std::ceil(days * 24));
}

}  // namespace

void carry_recording(Document& file, const Node& from, Output& camera) {
  const auto largest = [&](std::initializer_list<std::string_view> places) {
    std::optional<double> found;
    for (const std::string_view keys : places) found = std::max(found, file.number(file.inherited(from, keys)));
    return found;
  };
  const auto is_on = [&](std::string_view keys) { return file.flag(file.inherited(from, keys)).value_or(false); };
  const bool has_clips = is_on("clips.enabled");
  if (!is_on("record.enabled") && !has_clips) {
    camera["record"] = "manual";
    const Node* const said = node_at(&from, "record.enabled");
    if (said == nullptr) file.remark(from, "Frigate does not record it, so it gets `record: manual`");
    return;
  }

  double continuous = largest({"record.continuous.days", "record.retain_days"}).value_or(0);
  double motion = largest({"record.motion.days"}).value_or(0);
  const std::string mode = file.text(file.inherited(from, "record.retain.mode")).value_or("all");
  double& retained = mode == "all" ? continuous : motion;
  retained = std::max(retained, largest({"record.retain.days"}).value_or(0));

  double events = largest({"record.events.retain.default", "clips.retain.default"}).value_or(0);
  const auto alerts = largest({"record.alerts.retain.days"});
  const auto detections = largest({"record.detections.retain.days"});
  if (alerts || detections || !largest({"record.events.retain.default", "clips.retain.default"}))
    events = std::max(alerts.value_or(usual_event_days), detections.value_or(usual_event_days));
  for (const Node& label : members_of(file.inherited(from, "record.events.retain.objects")))
    events = std::max(events, file.number(&label).value_or(0));

  const double days = std::max(continuous, motion);
  camera["record"] = continuous > 0 ? "continuous" : std::max(days, events) > 0 ? "events" : "manual";
  if (std::max(days, events) == 0) return;
  if (continuous > 0 && motion > continuous)
    file.remark(from, formatted("all its footage is kept for {}, and not only that with motion", spell_days(motion)));
  if (days == 0) camera["recording"]["triggers"] = {"object", "zone", "line", "trigger"};
  if (const auto before = largest({"record.events.pre_capture", "record.alerts.pre_capture",
                                   "record.detections.pre_capture", "clips.pre_capture"})) {
    camera["recording"]["pre_roll"] = formatted("{}s", std::min(*before, 60.0));
  }
  if (const auto after = largest({"record.events.post_capture", "record.alerts.post_capture",
                                  "record.detections.post_capture", "clips.post_capture"})) {
    camera["recording"]["post_roll"] = formatted("{}s", std::min(*after, 3600.0));
  }
  // Sound may have been left out for want of consent.
  const Node* const arguments = file.inherited(from, "ffmpeg.output_args.record");
  const auto has_sound = [](const std::string& words) { return words.contains("audio") || words.contains("-c:a"); };
  const auto is_silent = [](const std::string& words) {
    return words.contains("-an") || words == "preset-record-generic";
  };
  const std::vector<std::string> said = file.words(arguments);
  if (std::ranges::any_of(said, is_silent) && std::ranges::none_of(said, has_sound))
    camera["recording"]["audio"] = false;

  camera["storage"]["max_age"] = spell_days(days > 0 ? days : events);
  if (days > 0 && events > days) camera["storage"]["event_footage_age"] = spell_days(events);
}

}  // namespace watchword::config::frigate
