#include <nlohmann/json.hpp>

#include "base/format.hpp"
#include "cluster/claims.hpp"
#include "cluster/directory.hpp"
#include "server/routes/replies.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {
namespace {

using camera::Fleet;
using config::Configuration;
using nlohmann::json;

/// With these, an admin of one camera could point it at another's stream, and a viewer could go around the server.
constexpr std::array source_keys{"url", "analysis_url", "username", "password", "onvif_url", "onvif_profile"};

json describe_video(camera::Camera& camera) {
  const auto format = camera.live().format();
  if (!format) return nullptr;
  const media::Size size = format->size.width > 0 ? format->size : camera.picture_size();
  return {{"codec", format->codec},
          {"width", size.width},
          {"height", size.height},
          {"hls", !format->codec_string.empty()},
          {"codec_string", format->codec_string}};
}

/// As its node last told. That also names the node.
json describe_remote_state(const cluster::Roster& roster, const config::Camera& settings) {
  const cluster::Node* holder = roster.holder(settings.id);
  const auto lease = roster.leases.find(settings.id);
  const bool stranded = holder == nullptr && lease != roster.leases.end() && !lease->second.node.empty();
  json described{{"state", settings.enabled ? "connecting" : "stopped"},
                 {"error", nullptr},
                 {"video", nullptr},
                 {"recorder", describe_recorder({settings.recording.mode})},
                 {"transcriber", nullptr}};
  if (holder != nullptr) described.update(holder->report.cameras.value(settings.id, json::object()));
  if (stranded && settings.enabled) {
    described.update(
        {{"state", "offline"}, {"error", formatted("node \"{}\" has stopped", roster.name_of(lease->second.node))}});
  }
  described["node"] = holder != nullptr ? json(holder->report.name) : json();
  return described;
}

json describe_camera(const Backend& backend, const Fleet::Snapshot& snapshot, camera::Camera& camera,
                     const access::Rights& rights) {
  const Configuration& configuration = snapshot.configuration;
  json described = configuration.describe_camera(camera.id()).value();
  described.update({{"id", camera.id()}, {"node", configuration.server().node}});
  const auto roster = backend.nodes != nullptr ? backend.nodes->roster() : nullptr;
  const cluster::Node* holder = roster ? roster->holder(camera.id()) : nullptr;
  const bool here = holder != nullptr ? holder->id == backend.nodes->self() : snapshot.is_here(camera.id());
  described.update(here || !roster ? describe_camera_state(camera)
                                   : describe_remote_state(*roster, *configuration.find_camera(camera.id())));
  if (!rights.is_admin()) {
    for (const char* key : source_keys) described.erase(key);
  }
  return described;
}

Response camera_reply(const Backend& backend, const Fleet::Snapshot& snapshot, const Call& call, int status = 200) {
  const auto camera = snapshot.find(call.names.at("id"));
  return camera ? json_reply(describe_camera(backend, snapshot, **camera, call.rights()), status)
                : error_reply(camera.error());
}

/// `edit` takes the configuration and the request's body.
template <class Edit>
auto change_with_body(Fleet& fleet, const Call& call, const Edit& edit) {
  return json_body(call.body).and_then([&](const json& body) {
    return fleet.change([&](const Configuration& configuration) { return edit(configuration, body); });
  });
}

Response list_cameras(const Backend& backend, const Call& call) {
  const auto snapshot = backend.fleet.snapshot();
  json cameras = json::array();
  for (const auto& camera : snapshot->cameras) {
    if (call.rights().sees(camera->id()))
      cameras.push_back(describe_camera(backend, *snapshot, *camera, call.rights()));
  }
  json removed = json::array();
  for (const auto& [id, record] : backend.fleet.removed()) {
    if (call.rights().sees(id)) removed.push_back({{"id", id}, {"removed", format_rfc3339(*record.removed)}});
  }
  return json_reply({{"cameras", cameras}, {"removed", removed}});
}

/// On a shared database, a camera starts only once a node has its lease. A lone node has it by the time that it
/// answers.
void await_lease(const Backend& backend, const std::string& id) {
  if (backend.nodes == nullptr || cluster::has_successor(*backend.nodes->roster(), backend.nodes->self())) return;
  const MonoTime limit = mono_now() + 2 * cluster::heartbeat;
  while (!backend.fleet.snapshot()->is_here(id) && mono_now() < limit)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

Response put_camera(const Backend& backend, const Call& call) {
  const std::string& id = call.names.at("id");
  const bool only_new = field(call.request().headers, "if-none-match") == "*";
  bool exists = false;
  const auto changed =
      change_with_body(backend.fleet, call, [&](const Configuration& now, const json& body) -> Result<Configuration> {
        exists = now.find_camera(id) != nullptr;
        if (exists && only_new)
          return fail(Fault::invalid, "there is a camera \"{}\" already; choose another name", id);
        return now.put_camera(id, body);
      });
  if (!changed)
    return exists && only_new ? error_reply(412, changed.error().message, "id") : error_reply(changed.error());
  if (!exists) await_lease(backend, id);
  return camera_reply(backend, *backend.fleet.snapshot(), call, exists ? 200 : 201);
}

Response patch_camera(const Backend& backend, const Call& call) {
  const json patch = call.rights().is_owner() ? json() : json_body(call.body).value_or(json());
  for (const char* key : source_keys) {
    if (patch.contains(key)) return error_reply(403, "only an admin of all cameras may change a camera's source", key);
  }
  const auto changed = change_with_body(
      backend.fleet, call, [&](auto& now, auto& body) { return now.patch_camera(call.names.at("id"), body); });
  return changed ? camera_reply(backend, **changed, call) : error_reply(changed.error());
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

json describe_camera_state(camera::Camera& camera) {
  const camera::CameraStatus status = camera.status();
  const auto deafness = camera.transcriber().problem();
  return {{"state", name_of(status.state)},
          {"error", text_or_null(status.problem)},
          {"video", describe_video(camera)},
          {"recorder", describe_recorder(camera.recorder().status())},
          {"transcriber", deafness ? json{{"error", text_or_null(*deafness)}} : json()}};
}

void add_camera_routes(Router& router, const Backend& backend, sched::Executor& changes) {
  Fleet& fleet = backend.fleet;
  const auto with_fleet = [&](auto handler) { return std::bind_front(handler, std::ref(fleet)); };
  router.reply("GET", "/api/v1/cameras", std::bind_front(list_cameras, backend));
  router.reply("GET", "/api/v1/cameras/{id}",
               [backend](const Call& call) { return camera_reply(backend, *backend.fleet.snapshot(), call); });
  router.reply_on(changes, "PUT", "/api/v1/cameras/{id}", std::bind_front(put_camera, backend));
  router.reply_on(changes, "PATCH", "/api/v1/cameras/{id}", std::bind_front(patch_camera, backend));
  router.reply_on(changes, "DELETE", "/api/v1/cameras/{id}", with_fleet(delete_camera));
  router.reply("GET", "/api/v1/detector",
               [&](const Call&) { return json_reply(fleet.snapshot()->configuration.describe_detector()); });
  router.reply_on(changes, "PATCH", "/api/v1/detector", with_fleet(patch_detector));
}

}  // namespace watchword::server
