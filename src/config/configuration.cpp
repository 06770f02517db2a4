#include "config/configuration.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/url.hpp"
#include "config/alert_layers.hpp"
#include "config/camera_ids.hpp"
#include "config/cipher.hpp"
#include "config/client_input.hpp"
#include "config/keys/keys.hpp"
#include "config/layers.hpp"
#include "config/limits.hpp"
#include "config/sources.hpp"
#include "config/webhooks.hpp"

namespace watchword::config {

struct Configuration::State : Layers {
  /// Runs `change` on a copy. `file` is named in a refusal.
  static Result<Configuration> derive(const State& from, const std::function<void(Layers&)>& change,
                                      const std::string& file = {});
};

namespace {

using nlohmann::json;

std::string explain(const Refusal& refusal, const std::string& file = {}) {
  std::string place = refusal.line > 0 ? formatted("{}, line {}", file, refusal.line) : file;
  if (!place.empty()) place += ": ";
  return place + (refusal.path.empty() ? "" : hide_passwords(refusal.path) + ": ") + refusal.what();
}

std::unexpected<Error> no_such_camera(const std::string& id) {
  const auto fault = id_fault(id);
  return std::unexpected(
      Error{Fault::not_found,
            fault ? "there is no such camera: an id " + *fault : formatted("there is no camera \"{}\"", id), "id"});
}

void load_file(Layers& layers, const std::filesystem::path& file) {
  FileEnd end;
  Node root = read_yaml(file, end);
  layers.outline = Outline(std::filesystem::absolute(file).lexically_normal().string(), root, end);
  if (root.kind == Node::Kind::empty) layers.warn(file.string() + ": is empty, so all settings have their defaults");
  json written = to_document(root);
  Reading reading{.folder = std::filesystem::absolute(file).parent_path()};
  Alerts alerts;
  layers.server = default_server();
  std::erase_if(root.children, [](const Node& child) { return child.key.starts_with("x-"); });
  declare_file(layers.server, alerts).read(Field(root, reading));
  if (root.kind == Node::Kind::map)
    layers.declared_alerts = declare_alerts(alerts, written.value("alerts", json::object()));
  for (const Refusal& warning : reading.warnings) layers.warnings.push_back(explain(warning, file.string()));
  for (const Node& section : root.children) {
    if (section.key == "detector" && written.contains("detector")) {
      // The device is the server's, and is no part of what cameras inherit or the API changes.
      json detector = to_document(section);
      if (detector.contains("device")) layers.fixed_settings["detector.device"] = detector["device"].dump();
      detector.erase("device");
      written["detector"].erase("device");
      layers.declared_detector = Declared({}, detector, written["detector"]);
    }
    if (!std::ranges::contains(file_description().keys_with(trait::reloaded), section.key)) {
      layers.fixed_settings[section.key] = sha256(to_document(section).dump());
    }
    if (section.key != "cameras") continue;
    for (const Node& camera : section.children) {
      layers.declared_cameras.emplace_back(camera.key, to_document(camera), written["cameras"][camera.key]);
    }
  }
}

void add_source(Layers& layers, const std::string& typed) {
  const std::string source = resolve_source(std::string(trim(typed)), std::filesystem::current_path());
  if (!is_utf8(source)) throw Refusal("is not UTF-8; rename the file");
  if (is_missing_file(source)) {
    throw Refusal(formatted("there is no file {}; a camera's address starts with rtsp:// or http://", source));
  }
  const json settings = {{"url", source}};
  const auto is_taken = [&](const std::string& id) { return layers.find_declared(id) != nullptr; };
  layers.declared_cameras.emplace_back(name_source(source, is_taken), settings, settings).from_command_line = true;
}

/// Also bounds the depth, which copying and merging would recurse to.
void require_object(const json& sent) {
  if (to_node(sent).kind != Node::Kind::map) throw Refusal("the settings must be a JSON object");
  // It would be decrypted, and sent to a host of the client's choice.
  if (holds_encrypted(sent.dump(-1, ' ', false, json::error_handler_t::replace))) {
    throw Refusal("the settings hold an encrypted password from the database; type the password itself");
  }
}

/// `sent` is what the client sent, and `wanted` the whole camera that it asks for.
void change_camera(Layers& layers, const std::string& id, const json& sent, json wanted, bool replacement) {
  for (const char* key : status_keys) wanted.erase(key);
  if (!sent.contains("password")) wanted.erase("password");
  // A form sends its blank fields.
  for (const std::string& key : camera_description().keys_with(trait::may_be_blank)) {
    if (wanted.contains(key) && wanted[key] == nlohmann::json("")) wanted.erase(key);
  }
  Node node = to_node(wanted);
  Reading reading;
  Camera camera;
  declare_camera(camera).read(Field(node, reading));
  wanted = to_document(node);
  for (const Refusal& warning : reading.warnings) layers.warn(explain(warning));

  const json before = layers.documents.contains(id) ? layers.documents[id] : json::object();
  admit_urls(wanted, before);
  admit_models(wanted.value("detector", json::object()), before.value("detector", json::object()), "detector");
  if (!sent.contains("password")) carry_password(wanted, before, replacement);
  // A client that knows nothing of masks must not take them away.
  if (!sent.contains("privacy_masks") && before.contains("privacy_masks"))
    wanted["privacy_masks"] = before["privacy_masks"];

  const Declared* found = layers.find_declared(id);
  const Declared declared = found != nullptr ? *found : Declared();
  // describe_camera() shows these defaults, and sending them back must not pin them.
  for (const Setting& key : camera_description().keys) {
    if (!key.is(trait::always_shown) || declared.settings.contains(key.name)) continue;
    if (wanted.value(key.name, json()) == key.value.current) wanted.erase(key.name);
  }

  auto& all = layers.changes.cameras;
  auto changes = std::ranges::find(all, id, &CameraChanges::id);
  if (changes == all.end()) changes = all.emplace(all.end());
  *changes = {.id = id,
              .keys = overrides_between(declared, wanted),
              .login = declared.login_fingerprint(),
              .hosts = hosts_of(wanted),
              .keeps_id = changes->keeps_id};
}

}  // namespace

Result<Configuration> Configuration::State::derive(const State& from, const std::function<void(Layers&)>& change,
                                                   const std::string& file) {
  auto next = std::make_shared<State>(from);
  try {
    change(*next);
    next->settle();
  } catch (const Refusal& refusal) {
    const Fault fault = dynamic_cast<const Conflict*>(&refusal) != nullptr ? Fault::conflict : Fault::invalid;
    return std::unexpected(Error{fault, explain(refusal, file), hide_passwords(refusal.path)});
  }
  return Configuration(std::move(next));
}

Configuration::Configuration() : state_(std::make_shared<State>(Layers{.server = default_server()})) {}

Configuration::Configuration(std::shared_ptr<const State> state) : state_(std::move(state)) {}

Result<Configuration> Configuration::read(const std::filesystem::path& file) {
  return State::derive({}, [&](Layers& layers) { load_file(layers, file); }, file.string());
}

Result<Configuration> Configuration::with_sources(const std::vector<std::string>& sources) const {
  if (sources.size() > limits::cameras) return fail(Fault::invalid, "there may be at most {} cameras", limits::cameras);
  return State::derive(*state_, [&](Layers& layers) {
    for (std::size_t index = 0; index < sources.size(); ++index) {
      try {
        add_source(layers, sources[index]);
      } catch (const Refusal& refusal) {
        throw Refusal(formatted("source {}: {}", index + 1, refusal.what()));
      }
    }
  });
}

Result<Configuration> Configuration::with_saved_changes(std::string_view saved,
                                                        std::optional<std::string_view> outline) const {
  return State::derive(*state_, [&](Layers& layers) {
    layers.changes = Changes::parse(saved);
    if (outline) follow_file(layers, Outline::parse(*outline), Occasion::start);
    follow_sources(layers);
    for (CameraChanges& changes : layers.changes.cameras) {
      const Declared* declared = layers.find_declared(changes.id);
      if (declared != nullptr && !declared->from_command_line && changes.stays_removed(*declared)) {
        layers.warn(
            formatted("cameras.{}: was removed over the API; edit it in the file to bring it back", changes.id));
      }
    }
  });
}

Result<Configuration> Configuration::reloaded(const Configuration& declared) const {
  return State::derive(*declared.state_, [&](Layers& layers) {
    std::map<std::string, std::string> keys = layers.fixed_settings;
    keys.insert(state_->fixed_settings.begin(), state_->fixed_settings.end());
    auto running = state_->fixed_settings;
    for (const auto& [key, fingerprint] : keys) {
      if (layers.fixed_settings[key] != running[key]) layers.warn(key + ": its change takes effect at the next start");
    }
    layers.fixed_settings = state_->fixed_settings;
    const Server read = std::exchange(layers.server, state_->server);
    layers.server.storage = read.storage;
    layers.server.pools = read.pools;
    layers.changes = state_->changes;
    follow_file(layers, state_->outline, Occasion::reload);
    follow_sources(layers);
  });
}

Result<Configuration> Configuration::put_camera(const std::string& id, const json& camera) const {
  return State::derive(*state_, [&](Layers& layers) {
    if (const auto fault = id_fault(id)) throw Refusal(*fault, "id");
    require_object(camera);
    change_camera(layers, id, camera, camera, true);
  });
}

Result<Configuration> Configuration::patch_camera(const std::string& id, const json& patch) const {
  if (find_camera(id) == nullptr) return no_such_camera(id);
  return State::derive(*state_, [&](Layers& layers) {
    require_object(patch);
    json wanted = layers.documents.at(id);
    wanted.merge_patch(patch);
    change_camera(layers, id, patch, std::move(wanted), false);
  });
}

Result<Configuration> Configuration::remove_camera(const std::string& id) const {
  if (find_camera(id) == nullptr) return no_such_camera(id);
  return State::derive(*state_, [&](Layers& layers) {
    std::erase_if(layers.changes.cameras, [&](const CameraChanges& changes) { return changes.id == id; });
    // Naming a source on the command line again is a later wish than this one, so nothing is saved for it.
    std::erase_if(layers.declared_cameras,
                  [&](const Declared& declared) { return declared.id == id && declared.from_command_line; });
    if (const Declared* declared = layers.find_declared(id)) {
      layers.changes.cameras.push_back({.id = id, .removed = declared->whole_fingerprint()});
    }
  });
}

Result<Configuration> Configuration::patch_detector(const json& patch) const {
  return State::derive(*state_, [&](Layers& layers) {
    require_object(patch);
    if (patch.contains("device")) throw Refusal("cannot change while the server runs; set it in the file", "device");
    json wanted = layers.detector;
    wanted.merge_patch(patch);
    Node node = to_node(wanted);
    Reading reading;
    Analysis checked;
    declare_detector(checked).read(Field(node, reading));
    wanted = to_document(node);
    admit_models(wanted, layers.detector, {});
    layers.changes.detector = overrides_between(layers.declared_detector, wanted);
  });
}

Result<Configuration> Configuration::patch_alerts(const json& patch) const {
  return State::derive(*state_, [&](Layers& layers) {
    require_object(patch);
    change_alerts(layers, patch);
  });
}

const Server& Configuration::server() const { return state_->server; }

const std::vector<Camera>& Configuration::cameras() const { return state_->cameras; }

const Camera* Configuration::find_camera(std::string_view id) const {
  const auto found = std::ranges::find(state_->cameras, id, &Camera::id);
  return found == state_->cameras.end() ? nullptr : &*found;
}

const Alerts& Configuration::alerts() const { return state_->alerts; }

const Analysis& Configuration::default_analysis() const { return state_->default_analysis; }

Result<json> Configuration::describe_camera(const std::string& id) const {
  const Camera* camera = find_camera(id);
  if (camera == nullptr) return no_such_camera(id);
  json described = state_->documents.at(id);
  for (const std::string& key : camera_description().keys_with(trait::secret)) described.erase(key);
  for (const std::string& key : url_keys()) {
    if (described.contains(key)) described[key] = hide_url_password(described.value(key, ""));
  }
  Camera copy = *camera;
  const json in_force = declare_camera(copy).spelled();
  for (const std::string& key : camera_description().keys_with(trait::always_shown)) {
    described[key] = in_force.value(key, json::array());  // Only an empty list is not spelled.
  }
  return described;
}

json Configuration::describe_detector() const {
  json described = state_->detector;
  described.emplace("model", Analysis().region_model);
  return described;
}

json Configuration::describe_alerts() const {
  json described = spell_alerts(state_->alerts);
  for (const auto& [name, webhook] : state_->alerts.webhooks) {
    json& shown = described["webhooks"][name];
    for (const char* key : {"secret", "token", "headers"}) shown.erase(key);
    shown["url"] = shown_url(webhook);
  }
  if (described.contains("mqtt")) described["mqtt"].erase("password");
  return described;
}

std::string Configuration::saved_changes() const { return state_->changes.text(); }

std::string Configuration::file_outline() const { return state_->outline.file.empty() ? "" : state_->outline.text(); }

std::vector<Configuration::LockedSecret> Configuration::locked_secrets() const {
  std::vector<LockedSecret> locked;
  for (const auto& [id, document] : state_->documents) {
    if (holds_encrypted(document.dump())) locked.push_back({id, formatted("camera \"{}\"", id)});
  }
  for (const auto& [name, webhook] : alerts().webhooks) {
    if (holds_encrypted(webhook.url + webhook.secret + webhook.token + json(webhook.headers).dump()))
      locked.push_back({{}, formatted("webhook \"{}\"", name)});
  }
  if (alerts().mqtt && holds_encrypted(alerts().mqtt->password)) locked.push_back({{}, "the broker"});
  return locked;
}

std::string Configuration::declared_fingerprint() const {
  json all = json::object();
  for (const Declared& declared : state_->declared_cameras) all[declared.id] = declared.public_fingerprint;
  return sha256(all.dump());
}

const std::vector<std::string>& Configuration::warnings() const { return state_->warnings; }

}  // namespace watchword::config
