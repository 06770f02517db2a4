#include <nlohmann/json.hpp>

#include "api/replies.hpp"
#include "api/routes.hpp"
#include "base/format.hpp"

namespace watchword::api {
namespace {

using camera::Fleet;
using config::Configuration;
using nlohmann::json;

/// With these, an admin of one camera could point it at another's stream, and a viewer could go around the server.
constexpr std::array source_keys{"url", "analysis_url", "username", "password", "onvif_url", "onvif_profile"};

json describe_video(camera::Camera& camera) {
  const auto format = camera.live_stream().format();
  if (!format) return nullptr;
  const media::Size size = format->size.width > 0 ? format->size : camera.picture_size();
  return {{"codec", format->codec},
          {"width", size.width},
          {"height", size.height},
          {"hls", !format->codec_string.empty()},
          {"codec_string", format->codec_string}};
}

json describe_camera(const Configuration& configuration, camera::Camera& camera, const access::Rights& rights) {
  const camera::CameraStatus status = camera.status();
  const auto deafness = camera.ear().problem();
  json described = configuration.describe_camera(camera.id()).value();
  described.update({{"id", camera.id()},
                    {"state", name_of(status.state)},
                    {"node", configuration.server().node},
                    {"error", text_or_null(status.problem)},
                    {"video", describe_video(camera)},
                    {"recorder", describe_recorder(camera.recorder().status())},
                    {"transcriber", deafness ? json{{"error", text_or_null(*deafness)}} : json()}});
  if (!rights.is_admin()) {
    for (const char* key : source_keys) described.erase(key);
  }
  return described;
}

Response camera_reply(const Fleet::Snapshot& snapshot, const Call& call, int status = 200) {
  const auto camera = snapshot.find(call.names.at("id"));
  return camera ? json_reply(describe_camera(snapshot.configuration, **camera, call.rights()), status)
                : error_reply(camera.error());
}

/// `edit` takes the configuration and the request's body.
template <class Edit>
auto change_with_body(Fleet& fleet, const Call& call, const Edit& edit) {
  return json_body(call.body).and_then([&](const json& body) {
    return fleet.change([&](const Configuration& configuration) { return edit(configuration, body); });
  });
}

Response list_cameras(const Fleet& fleet, const Call& call) {
  const auto snapshot = fleet.snapshot();
  json cameras = json::array();
  for (const auto& camera : snapshot->cameras) {
    if (call.rights().sees(camera->id()))
      cameras.push_back(describe_camera(snapshot->configuration, *camera, call.rights()));
  }
  return json_reply({{"cameras", cameras}});
}

Response put_camera(Fleet& fleet, const Call& call) {
  const std::string& id = call.names.at("id");
  // Changes are made one at a time, so this still holds below.
  const bool exists = fleet.snapshot()->find(id).has_value();
  if (exists && field(call.request().headers, "if-none-match") == "*") {
    return error_reply(412, formatted("there is a camera \"{}\" already; choose another name", id), "id");
  }
  const auto changed = change_with_body(fleet, call, [&](auto& now, auto& body) { return now.put_camera(id, body); });
  return changed ? camera_reply(**changed, call, exists ? 200 : 201) : error_reply(changed.error());
}

Response patch_camera(Fleet& fleet, const Call& call) {
  const json patch = call.rights().is_owner() ? json() : json_body(call.body).value_or(json());
  for (const char* key : source_keys) {
    if (patch.contains(key)) return error_reply(403, "only an admin of all cameras may change a camera's source", key);
  }
  const auto changed =
      change_with_body(fleet, call, [&](auto& now, auto& body) { return now.patch_camera(call.names.at("id"), body); });
  return changed ? camera_reply(**changed, call) : error_reply(changed.error());
}

Response delete_camera(Fleet& fleet, const Call& call) {
  const auto changed = fleet.change([&](const Configuration& now) { return now.remove_camera(call.names.at("id")); });
  return changed ? Response{204} : error_reply(changed.error());
}

Response patch_detector(Fleet& fleet, const Call& call) {
  const auto changed = change_with_body(fleet, call, [](auto& now, auto& body) { return now.patch_detector(body); });
  return changed ? json_reply((*changed)->configuration.describe_detector()) : error_reply(changed.error());
}

}  // namespace

void add_camera_routes(Router& router, const Backend& backend, sched::Executor& changes) {
  Fleet& fleet = backend.fleet;
  const auto with_fleet = [&](auto handler) { return std::bind_front(handler, std::ref(fleet)); };
  router.reply("GET", "/api/v1/cameras", with_fleet(list_cameras));
  router.reply("GET", "/api/v1/cameras/{id}", [&](const Call& call) { return camera_reply(*fleet.snapshot(), call); });
  router.reply_on(changes, "PUT", "/api/v1/cameras/{id}", with_fleet(put_camera));
  router.reply_on(changes, "PATCH", "/api/v1/cameras/{id}", with_fleet(patch_camera));
  router.reply_on(changes, "DELETE", "/api/v1/cameras/{id}", with_fleet(delete_camera));
  router.reply("GET", "/api/v1/detector",
               [&](const Call&) { return json_reply(fleet.snapshot()->configuration.describe_detector()); });
  router.reply_on(changes, "PATCH", "/api/v1/detector", with_fleet(patch_detector));
}

}  // namespace watchword::api
