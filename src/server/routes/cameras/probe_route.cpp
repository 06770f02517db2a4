// The test of a camera's connection.
#include <atomic>
#include <nlohmann/json.hpp>

#include "base/base64.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "base/url.hpp"
#include "camera/stream/probe.hpp"
#include "media/convert.hpp"
#include "server/http/replies.hpp"
#include "server/routes/routes.hpp"
#include "vision/privacy.hpp"

namespace watchword::server {
namespace {

struct ProbeRequest {
  std::optional<std::string> camera;
  Json source = Json::object();
};

void read_probe_request(Input& in, ProbeRequest& request) {
  for (const char* key : {"url", "username", "password"}) {
    std::optional<std::optional<std::string>> text;
    in.body(key, text, {.nullable = true, .any_scalar = true});
    if (text) request.source[key] = *text ? Json(**text) : Json();
  }
  in.body("camera", request.camera, {.about = "Take what is left out from this camera", .nullable = true});
}

/// The camera as it would be if these settings were saved, so the same rules guard files and stored passwords.
Result<config::Camera> camera_to_probe(const config::Configuration& configuration, ProbeRequest request) {
  const std::string id = request.camera.value_or("probe " + sha256(json_text(request.source)).substr(0, 16));
  if (request.camera) request.source.update({{"analysis_url", nullptr}, {"onvif_url", nullptr}});
  const auto changed =
      request.camera ? configuration.patch_camera(id, request.source) : configuration.put_camera(id, request.source);
  return changed.transform([&](const config::Configuration& tried) { return *tried.find_camera(id); });
}

/// A stream's address without its login, spelled in one way.
std::string stream_address(const std::string& text) {
  static const std::map<std::string, std::string> usual_ports{
      {"rtsp", ":554"}, {"rtsps", ":322"}, {"http", ":80"}, {"https", ":443"}};
  auto url = parse_url(text);
  if (!url) return text;
  std::string host = to_lower(url->host);
  if (const auto port = usual_ports.find(url->scheme); port != usual_ports.end() && host.ends_with(port->second))
    host.resize(host.size() - port->second.size());
  if (host.starts_with("localhost")) host.replace(0, std::string_view("localhost").size(), "127.0.0.1");
  if (url->rest.ends_with('/')) url->rest.pop_back();
  return host + percent_decode(url->rest);
}

/// Its own, and those of every camera that reads this stream, turned to fit its picture.
std::vector<Polygon> masks_for(const config::Camera& probed, const config::Configuration& configuration,
                               const camera::Fleet& fleet) {
  std::vector<Polygon> masks = probed.analysis.vision.privacy_masks;
  const std::string address = stream_address(probed.source.url);
  for (const config::Camera& camera : configuration.cameras()) {
    const bool same = camera.id == probed.id || stream_address(camera.source.url) == address ||
                      stream_address(camera.source.analysis_url) == address;
    if (!same) continue;
    std::ranges::copy(camera::turned(fleet.live_masks(camera), probed.source.rotate - camera.source.rotate),
                      std::back_inserter(masks));
  }
  return masks;
}

std::string picture_url(const media::Frame& frame) {
  const std::string jpeg =
      media::encode_jpeg(media::to_image(frame, frame.bounds(), media::fit_within(frame.size(), {640, 640})), 75);
  return "data:image/jpeg;base64," + to_base64(jpeg);
}

struct ProbeAnswer {
  Result<camera::Probe> seen;
  std::string picture;
};

void describe_probed_video(JsonObject& out, const camera::Probe& seen) {
  out.add("codec", seen.codec);
  out.add("width", seen.picture.size().width);
  out.add("height", seen.picture.size().height);
  out.add("fps", rounded(seen.fps, 1));
  out.add("kbps", rounded(seen.kbps, 0));
  out.add("keyframe_interval",
          seen.keyframe_interval.transform([](Duration time) { return rounded(to_seconds(time), 2); }));
}

void describe_probe(JsonObject& out, const ProbeAnswer& answer) {
  const bool ok = answer.seen.has_value();
  const camera::Probe seen = answer.seen.value_or(camera::Probe());
  out.name("Probe");
  out.add("ok", ok);
  out.add_or_null(!ok, "error", hide_passwords(answer.seen.error_or(Error()).message));
  out.add_or_null(ok && !seen.sound_only, "video", seen, describe_probed_video);
  out.add("sound_only", seen.sound_only, "It works, and has no picture");
  out.add("audio", text_or_null(seen.sound_codec));
  out.add("advice", seen.advice);
  out.add("picture", text_or_null(answer.picture), "A data URL");
}

class Prober {
 public:
  Prober(const config::SettingsStore& settings, const camera::Fleet& fleet, Trust trust)
      : settings_(settings), fleet_(fleet), trust_(std::move(trust)) {}
  ~Prober() { closing_.request_stop(); }

  void receive(const Call& call, const ProbeRequest& request) {
    if (in_hand_ >= most_in_hand)
      return call.exchange->respond(error_reply(429, "other cameras are being tested; try again"));
    ++in_hand_;
    lane_.post([this, call, request, left = call.exchange->watch_client()]() noexcept {
      guarded(*call.exchange, [&] { call.exchange->respond(probe(request, left)); });
      --in_hand_;
    });
  }

 private:
  static constexpr int most_in_hand = 6;

  Response probe(const ProbeRequest& request, const std::stop_token& left) {
    const std::stop_source stop;
    const auto end = [&] { stop.request_stop(); };
    const std::stop_callback on_leaving(left, end);
    const std::stop_callback on_closing(closing_.get_token(), end);
    const auto camera = camera_to_probe(settings_.current(), request);
    if (!camera) return error_reply(camera.error());
    const config::Source& source = camera->source;
    ProbeAnswer answer{
        camera::probe_source({source.url, source.username, source.password, trust_, source.rotate}, stop.get_token())};
    if (answer.seen && !answer.seen->sound_only)
      answer.picture =
          picture_url(vision::paint_out(answer.seen->picture, masks_for(*camera, settings_.current(), fleet_)));
    return json_reply(to_json(answer, describe_probe));
  }

  const config::SettingsStore& settings_;
  const camera::Fleet& fleet_;
  const Trust trust_;
  std::stop_source closing_;
  std::atomic<int> in_hand_ = 0;
  sched::Lane lane_{"probes", 2};
};

}  // namespace

void add_probe_route(Router& router, const config::SettingsStore& settings, const camera::Fleet& fleet, Trust trust) {
  router.add({"POST", "/api/v1/probe", Right::owner, On::network, "probe",
              "Test a camera's connection for a few seconds, and save nothing"},
             read_probe_request,
             std::bind_front(&Prober::receive, std::make_shared<Prober>(settings, fleet, std::move(trust))),
             describe_probe);
}

}  // namespace watchword::server
