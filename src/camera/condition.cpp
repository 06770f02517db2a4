#include "camera/condition.hpp"

namespace watchword::camera {
namespace {

void describe_video(JsonObject& out, const media::VideoFormat& format) {
  out.add("codec", format.codec);
  out.add("width", format.size.width);
  out.add("height", format.size.height);
  out.add("hls", !format.codec_string.empty(), "False: use preview.mjpg");
  out.add("codec_string", format.codec_string);
}

void describe_transcriber(JsonObject& out, const std::string& problem) { out.add("error", text_or_null(problem)); }

}  // namespace

Condition Condition::of(Camera& camera) {
  Condition condition{camera.status(), camera.recorder().status(), {}, camera.transcriber().problem()};
  if (const auto format = camera.live().format()) {
    condition.video = *format;
    if (format->size.width == 0) condition.video->size = camera.picture_size();
  }
  return condition;
}

void describe_condition(JsonObject& out, const Condition& condition) {
  out.add("state", choice(condition.status.state, state_names));
  out.add("error", text_or_null(condition.status.problem), "Why it is offline");
  out.add("video", condition.video, describe_video);
  out.add("sound_only", condition.status.sound_only, "Its source has no picture, so nothing is shown or recorded");
  out.add("recorder", condition.recorder, describe_recorder);
  out.add("transcriber", condition.transcriber_problem, describe_transcriber);
}

void describe_recorder(JsonObject& out, const archive::RecorderStatus& status) {
  out.name("Recorder");
  out.add("mode", choice(status.mode, config::record_mode_names));
  out.add("active", status.active, "Footage is being written");
  out.add("manual", status.manual, "Started by hand");
  out.add("error", text_or_null(status.problem));
}

}  // namespace watchword::camera
