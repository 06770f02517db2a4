// The cameras' settings and states.
#include <thread>

#include "camera/condition.hpp"
#include "cluster/claims.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {
namespace {

using config::Configuration;

/// With these, an admin of one camera could point it at another's stream, and a viewer could go around the server.
constexpr std::array source_keys{"url", "analysis_url", "username", "password", "onvif_url", "onvif_profile"};

struct ShownCamera {
  std::string id;
  std::optional<std::string> node;
  Json settings;
  Json condition;
  bool has_small_stream = false;
};

void describe_camera(JsonObject& out, const ShownCamera& camera) {
  out.name("Camera");
  out.extend(camera.settings, "CameraSettings");
  out.extend(camera.condition, camera::describe_condition);
  out.add("id", camera.id);
  out.add("node", camera.node, "Null while no node runs it");
  out.add_if(camera.has_small_stream, "has_small_stream", true, "Its video can be asked for with stream=small");
}

struct RemovedCamera {
  std::string id;
  UtcTime time;
};

void describe_removed(JsonObject& out, const RemovedCamera& camera) {
  out.name("RemovedCamera");
  out.add("id", camera.id);
  out.add("removed", camera.time);
}

struct CameraList {
  std::vector<ShownCamera> cameras;
  std::vector<RemovedCamera> removed;
};

void describe_camera_list(JsonObject& out, const CameraList& list) {
  out.add("cameras", list.cameras, describe_camera);
  out.add("removed", list.removed, describe_removed, "Those that still have footage or events");
}

struct NewCamera {
  std::string if_none_match;
  Json settings;
};

void read_new_camera(Input& in, NewCamera& camera) {
  in.read(Place::header, "If-None-Match", camera.if_none_match, {"With *, the answer is 412 if the id is taken"});
  in.settings(camera.settings, "CameraInput");
}

void read_camera_patch(Input& in, Json& patch) { in.settings(patch, "CameraPatch"); }
void read_detector_patch(Input& in, Json& patch) { in.settings(patch, "DetectorPatch"); }

/// As its node last told.
Json remote_condition(const cluster::Roster& roster, const config::Camera& settings) {
  const cluster::Node* holder = roster.holder(settings.id);
  if (holder != nullptr && holder->report.cameras.contains(settings.id)) return holder->report.cameras[settings.id];
  camera::Condition condition{.recorder = {settings.recording.mode}};
  if (settings.enabled) condition.status.state = camera::State::connecting;
  const auto lease = roster.leases.find(settings.id);
  if (settings.enabled && holder == nullptr && lease != roster.leases.end() && !lease->second.node.empty())
    condition.status = {camera::State::offline,
                        formatted("node \"{}\" has stopped", roster.name_of(lease->second.node))};
  return to_json(condition, camera::describe_condition);
}

struct Cameras {
  ShownCamera show(const camera::Fleet::Snapshot& snapshot, camera::Camera& camera,
                   const access::Rights& rights) const {
    const Configuration& configuration = snapshot.configuration;
    ShownCamera shown{camera.id(), configuration.server().node, configuration.describe_camera(camera.id()).value()};
    const auto roster = nodes != nullptr ? nodes->roster() : nullptr;
    const cluster::Node* holder = roster ? roster->holder(camera.id()) : nullptr;
    if (!roster || (holder != nullptr ? holder->id == nodes->self() : snapshot.is_here(camera.id()))) {
      shown.condition = to_json(camera::Condition::of(camera), camera::describe_condition);
    } else {
      shown.condition = remote_condition(*roster, *configuration.find_camera(camera.id()));
      shown.node = holder != nullptr ? std::optional(holder->report.name) : std::nullopt;
    }
    shown.has_small_stream = shown.settings.contains("analysis_url");
    if (!rights.is_admin()) {
      for (const char* key : source_keys) shown.settings.erase(key);
    }
    return shown;
  }

  CameraList list(const Call& call) const {
    CameraList found;
    for (const auto snapshot = fleet.snapshot(); const auto& camera : snapshot->cameras) {
      if (call.rights().sees(camera->id())) found.cameras.push_back(show(*snapshot, *camera, call.rights()));
    }
    for (const auto& [id, record] : fleet.removed()) {
      if (call.rights().sees(id)) found.removed.push_back({id, *record.removed});
    }
    return found;
  }

  Result<ShownCamera> get(const Call& call) const {
    const auto snapshot = fleet.snapshot();
    return snapshot->find(call.id()).transform(
        [&](const auto& camera) { return show(*snapshot, *camera, call.rights()); });
  }

  Result<Response> put(const Call& call, const NewCamera& camera) const {
    const bool only_new = camera.if_none_match == "*";
    bool exists = false;
    const auto changed = settings.change([&](const Configuration& now) -> Result<Configuration> {
      exists = now.find_camera(call.id()) != nullptr;
      if (!exists || !only_new) return now.put_camera(call.id(), camera.settings);
      return fail(Fault::invalid, "there is a camera \"{}\" already; choose another name", call.id());
    });
    if (!changed)
      return exists && only_new ? error_reply(412, changed.error().message, "id") : error_reply(changed.error());
    if (!exists) await_lease(call.id());
    return get(call).transform(
        [&](const ShownCamera& shown) { return json_reply(to_json(shown, describe_camera), exists ? 200 : 201); });
  }

  Result<ShownCamera> patch(const Call& call, const Json& changes) const {
    for (const char* key : source_keys) {
      if (!call.rights().is_owner() && changes.contains(key))
        return std::unexpected(
            Error{Fault::forbidden, "only an admin of all cameras may change a camera's source", key});
    }
    return settings.change([&](const Configuration& now) { return now.patch_camera(call.id(), changes); })
        .and_then([&](const Configuration&) { return get(call); });
  }

  Result<> remove(const Call& call) const {
    return settings.change([&](const Configuration& now) { return now.remove_camera(call.id()); })
        .transform([](const Configuration&) {});
  }

  Result<Json> patch_detector(const Call& /*call*/, const Json& changes) const {
    return settings.change([&](const Configuration& now) { return now.patch_detector(changes); })
        .transform(&Configuration::describe_detector);
  }

  /// On a shared database, a camera starts only once a node has its lease. A lone node has it by the time that it
  /// answers.
  void await_lease(const std::string& id) const {
    if (nodes == nullptr || cluster::has_successor(*nodes->roster(), nodes->self())) return;
    const MonoTime limit = mono_now() + 2 * cluster::heartbeat;
    while (!fleet.snapshot()->is_here(id) && mono_now() < limit)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }

  config::SettingsStore& settings;
  const camera::Fleet& fleet;
  const cluster::Directory* nodes;
};

}  // namespace

void add_camera_routes(Router& router, config::SettingsStore& settings, const camera::Fleet& fleet,
                       const cluster::Directory* nodes) {
  const Cameras cameras{settings, fleet, nodes};
  router.add({"GET", "/api/v1/cameras", Right::login, On::network, "listCameras", "All cameras"},
             std::bind_front(&Cameras::list, cameras), describe_camera_list);
  router.add({"GET", "/api/v1/cameras/{id}", Right::camera_viewer, On::network, "getCamera", "A camera"},
             std::bind_front(&Cameras::get, cameras), describe_camera);
  router.add({"PUT",
              "/api/v1/cameras/{id}",
              Right::owner,
              On::changes,
              "putCamera",
              "Add a camera (201), or replace its settings (200)",
              {200, 201}},
             read_new_camera, std::bind_front(&Cameras::put, cameras), describe_camera);
  router.add({"PATCH", "/api/v1/cameras/{id}", Right::camera_admin, On::changes, "patchCamera",
              "Retune, switch, stop or start a camera"},
             read_camera_patch, std::bind_front(&Cameras::patch, cameras), describe_camera);
  router.add({"DELETE", "/api/v1/cameras/{id}", Right::owner, On::changes, "deleteCamera",
              "Remove a camera; its events and footage stay"},
             std::bind_front(&Cameras::remove, cameras), no_content);
  router.add(
      {"GET", "/api/v1/detector", Right::owner, On::network, "getDetector", "The detector settings of all cameras"},
      [&](const Call&) { return settings.current().describe_detector(); }, settings_reply("Detector"));
  router.add(
      {"PATCH", "/api/v1/detector", Right::owner, On::changes, "patchDetector", "Change them, the model included"},
      read_detector_patch, std::bind_front(&Cameras::patch_detector, cameras), settings_reply("Detector"));
}

}  // namespace watchword::server
