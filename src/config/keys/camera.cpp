#include "base/format.hpp"
#include "base/text.hpp"
#include "base/url.hpp"
#include "config/keys/keys.hpp"
#include "config/sources.hpp"

namespace watchword::config {
namespace {

using namespace std::chrono_literals;

std::string read_source(const Field& field) {
  std::string source = field.text();
  if (!field.reading().folder) return source;
  try {
    source = resolve_source(source, *field.reading().folder);
  } catch (const Refusal& refusal) {
    field.refuse(refusal.what());
  }
  if (!is_utf8(source)) field.refuse("lies in a folder whose name is not UTF-8; rename it");
  if (is_missing_file(source)) {
    field.warn(formatted("there is no file {}; a camera's address starts with rtsp:// or http://", source));
  }
  return field.respell(source);
}

std::string read_onvif_url(const Field& field) {
  std::string url = field.text();
  if (!url.contains("://")) url = field.respell("http://" + url);
  if (!is_camera_url(url) || !parse_url(url)->scheme.starts_with("http")) {
    field.refuse("must be a host, such as 192.168.1.20:8000, or an http:// or https:// address");
  }
  if (const auto fault = url_fault(url)) field.refuse(*fault);
  return url;
}

/// The names are not in the order that the message gives them.
Value declare_record_mode(RecordMode& mode) {
  const auto read = [](const Field& field) {
    const auto* found = std::ranges::find(record_mode_names, field.respell(to_lower(field.text())));
    if (found == record_mode_names.end()) field.refuse("must be continuous, events or manual");
    return static_cast<RecordMode>(found - record_mode_names.begin());
  };
  return as::custom(Value::Kind::choice, mode, read, record_mode_names.at(static_cast<std::size_t>(mode)))
      .among({record_mode_names.begin(), record_mode_names.end()});
}

Value declare_rotate(int& degrees) {
  return as::integer(degrees, 0, 270).read_by([&degrees](const Field& field) {
    const double asked = field.number();
    if (!std::ranges::contains(std::array{0.0, 90.0, 180.0, 270.0}, asked))
      field.refuse("must be 0, 90, 180 or 270, in degrees clockwise");
    degrees = static_cast<int>(asked);
  });
}

Value declare_motion(Motion& motion) {
  return as::map({
      {"threshold", as::integer(motion.threshold, 1, 255),
       "A smaller change of brightness is not motion. Lower finds fainter things, and runs the detector more."},
      {"min_area", as::fraction(motion.min_area),
       "A moving patch must cover this fraction of the picture. Lower finds smaller things, at the same cost."},
      {"masks", declare_masks(motion.masks),
       "Motion in these polygons is ignored. Masking trees and roads saves detections."},
  });
}

Value declare_tracker(Tracker& tracker) {
  return as::map(
      {{"max_gap", as::duration(tracker.max_gap, 0s, 1h),
        "A track outlives its last sighting this long. Longer bridges occlusions, and delays `object.end`."}});
}

}  // namespace

Value declare_camera(Camera& camera) {
  Source& source = camera.source;
  Vision& vision = camera.analysis.vision;
  Transcription& transcription = camera.transcription;
  Value keys = as::map({
      {"url", as::text(source.url, read_source),
       "Give an `rtsp`, `rtsps`, `http` or `https` URL, or a video file, which is looped.",
       trait::required | trait::url},
      {"analysis_url", as::text(source.analysis_url, read_source),
       "This is analysed instead of `url`. Decoding costs CPU by the pixel, so a sub-stream is the largest saving.",
       trait::url | trait::may_be_blank},
      {"username", as::text(source.username, &Field::exact_text), "The login is used for all of the camera's URLs.",
       trait::may_be_blank},
      {"password", as::text(source.password, &Field::exact_text),
       "Nothing needs escaping here. In a URL's own password, write `/` as `%2F`.",
       trait::secret | trait::may_be_blank},
      {"rotate", declare_rotate(source.rotate),
       "The picture is [turned](cameras.md#rotation-and-pixel-shape) clockwise by 0, 90, 180 or 270 degrees."},
      {"onvif_url", as::text(camera.onvif.url, read_onvif_url),
       "The camera is [steered](ptz.md) at this URL or `HOST:PORT`.", trait::url | trait::may_be_blank},
      {"onvif_profile", as::text(camera.onvif.profile).otherwise("the first that can be steered"),
       "This ONVIF profile is steered.", trait::may_be_blank},
      {"onvif_events", as::choice(camera.onvif.events, {"none", "doorbell", "all"}),
       "The camera's own doorbell, or with `all` its own motion too, [raises a "
       "trigger](ptz.md#the-cameras-own-events)."},
      {"groups", as::words(camera.groups, &Field::names), "The viewer can show the cameras of one group alone."},
      {"enabled", as::flag(camera.enabled), "`false` disconnects the camera.", trait::always_shown},
      {"labels", as::words(vision.labels, &Field::labels),
       "These labels raise events. Add `unknown` for moving things that have none of them. One that the model lacks "
       "fails `check`, and is refused in a change.",
       trait::always_shown},
      {"zones", declare_zones(vision.zones),
       "A zone raises `zone.enter` and `zone.exit`. A track is where the middle of its box's bottom edge is."},
      {"lines", declare_lines(vision.lines),
       "A line raises `line.cross`. Left and right are the viewer's, for a line drawn from top to bottom."},
      {"away_from_home", as::flag(camera.analysis.away_from_home),
       "`true` suspends the zones and lines. [Steering](ptz.md) sets it, and sending the camera home clears it."},
      {"objects", declare_objects(vision.objects),
       "Each entry is named after a label, and drops the detections of that label that do not fit it."},
      {"dismissed", declare_dismissed(vision.dismissed),
       "A thing with such a label and box [raises nothing](setup.md), unless it has travelled there or away."},
      {"privacy_masks", declare_privacy_masks(vision.privacy_masks),
       "These polygons are [blacked out](setup.md). One whose outline crosses itself hides all between its points."},
      {"motion", declare_motion(vision.motion), "Motion decides where the detector looks closely."},
      {"idle_frames", as::choice(camera.analysis.idles_on_keyframes, {"all", "keyframes"}),
       "While nothing happens, `keyframes` [decodes those and a few samples](cameras.md#idling), and keeps the rest."},
      {"tracker", declare_tracker(vision.tracker), "The tracker follows each object from frame to frame."},
      {"detector", declare_detector(camera.analysis).otherwise("the top level's"),
       "This overrides the top level's `detector` key by key, but for `device`.", trait::repeated},
      {"record", declare_record_mode(camera.recording.mode), "The mode says when the camera [records](recording.md)."},
      {"recording", declare_recording(camera.recording), "These keys say what a recording holds."},
      {"storage", declare_footage_limits(camera.recording.limits).otherwise("the top level's"),
       "`max_size`, `max_age` and `event_footage_age` limit this camera's footage. The overall size holds too.",
       trait::repeated},
      {"transcribe", as::flag(transcription.enabled),
       "`true` [turns the camera's sound into text](camera-speech.md), which may need consent."},
      {"language", as::text(transcription.language).otherwise("`speech.language`"), "This language is spoken there."},
      {"speakers", as::flag(transcription.speakers),
       "`true` [tells the speakers apart](speakers.md), as A, B and so on."},
      {"watchwords", as::words(transcription.watchwords, &Field::phrases),
       "These phrases raise `watchword`. They need `transcribe`."},
  });
  return std::move(keys).then([&transcription, &onvif = camera.onvif](const Field& field) {
    if (onvif.url.empty() && onvif.events != Onvif::Events::none) field.warn("its onvif_events need an `onvif_url`");
    if (!transcription.enabled && !transcription.watchwords.empty())
      field.warn("its watchwords are heard only with `transcribe: true`");
  });
}

const Value& camera_description() {
  static const Value description = [] {
    Camera camera;
    return declare_camera(camera).read_by(nullptr);
  }();
  return description;
}

}  // namespace watchword::config
