// The test of a camera's connection.
#include <atomic>
#include <nlohmann/json.hpp>

#include "access/certificate_pins.hpp"
#include "base/base64.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "base/url.hpp"
#include "camera/stream/probe.hpp"
#include "media/convert.hpp"
#include "server/routes/accounts/account_fields.hpp"
#include "server/routes/replies.hpp"
#include "server/routes/routes.hpp"
#include "vision/privacy.hpp"

namespace watchword::server {
namespace {

using nlohmann::json;

/// The camera as it would be if these settings were saved, so the same rules guard files and stored passwords.
Result<config::Camera> camera_to_probe(const config::Configuration& configuration, const Call& call) {
  auto body = object_body(call.body, {"url", "username", "password", "camera"});
  if (!body) return std::unexpected(body.error());
  const json named = body->value("camera", json());
  if (!named.is_null() && !named.is_string()) return bad_field("camera", "must be a camera's id");
  body->erase("camera");
  const std::string id = named.is_null() ? "probe " + sha256(call.body).substr(0, 16) : named.get<std::string>();
  if (!named.is_null()) body->update({{"analysis_url", nullptr}, {"onvif_url", nullptr}});
  const auto changed = named.is_null() ? configuration.put_camera(id, *body) : configuration.patch_camera(id, *body);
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

/// Its own, and those of every camera that reads this stream.
std::vector<Polygon> masks_for(const config::Camera& probed, const config::Configuration& configuration) {
  std::vector<Polygon> masks = probed.analysis.vision.privacy_masks;
  const std::string address = stream_address(probed.source.url);
  for (const config::Camera& camera : configuration.cameras()) {
    const bool same = camera.id == probed.id || stream_address(camera.source.url) == address ||
                      stream_address(camera.source.analysis_url) == address;
    if (same) std::ranges::copy(camera.analysis.vision.privacy_masks, std::back_inserter(masks));
  }
  return masks;
}

std::string picture_url(const media::Frame& frame) {
  const std::string jpeg =
      media::encode_jpeg(media::to_image(frame, frame.bounds(), media::fit_within(frame.size(), {640, 640})), 75);
  return "data:image/jpeg;base64," + to_base64(jpeg);
}

json describe_probe(const Result<camera::Probe>& seen, std::span<const Polygon> masks) {
  json described{{"ok", seen.has_value()}, {"error", nullptr},        {"video", nullptr},
                 {"audio", nullptr},       {"advice", json::array()}, {"picture", nullptr}};
  if (!seen) {
    described["error"] = hide_passwords(seen.error().message);
    return described;
  }
  described["video"] = {
      {"codec", seen->codec},
      {"width", seen->picture.size().width},
      {"height", seen->picture.size().height},
      {"fps", rounded(seen->fps, 1)},
      {"kbps", rounded(seen->kbps, 0)},
      {"keyframe_interval", seen->keyframe_interval ? json(rounded(to_seconds(*seen->keyframe_interval), 2)) : json()}};
  described["audio"] = text_or_null(seen->sound_codec);
  described["advice"] = seen->advice;
  described["picture"] = picture_url(vision::paint_out(seen->picture, masks));
  return described;
}

class Prober {
 public:
  Prober(const camera::Fleet& fleet, Trust trust) : fleet_(fleet), trust_(std::move(trust)) {}
  ~Prober() { closing_.request_stop(); }

  void receive(const Call& call) {
    if (in_hand_ >= most_in_hand)
      return call.exchange->respond(error_reply(429, "other cameras are being tested; try again"));
    ++in_hand_;
    lane_.post([this, call, left = call.exchange->watch_client()]() noexcept {
      guarded(*call.exchange, [&] { call.exchange->respond(reply_or_error(probe(call, left))); });
      --in_hand_;
    });
  }

 private:
  static constexpr int most_in_hand = 6;

  Result<Response> probe(const Call& call, const std::stop_token& left) {
    const std::stop_source stop;
    const auto end = [&] { stop.request_stop(); };
    const std::stop_callback on_leaving(left, end);
    const std::stop_callback on_closing(closing_.get_token(), end);
    return camera_to_probe(fleet_.snapshot()->configuration, call).transform([&](const config::Camera& camera) {
      const config::Source& source = camera.source;
      const auto seen = camera::probe_source({source.url, source.username, source.password, trust_}, stop.get_token());
      return json_reply(describe_probe(seen, masks_for(camera, fleet_.snapshot()->configuration)));
    });
  }

  const camera::Fleet& fleet_;
  const Trust trust_;
  std::stop_source closing_;
  std::atomic<int> in_hand_ = 0;
  sched::Lane lane_{"probes", 2};
};

}  // namespace

void add_probe_route(Router& router, const Backend& backend) {
  router.add("POST", "/api/v1/probe",
             std::bind_front(&Prober::receive, std::make_shared<Prober>(backend.fleet, backend.certificates->trust())));
}

}  // namespace watchword::server
