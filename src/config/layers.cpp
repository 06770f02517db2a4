#include "config/layers.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/url.hpp"
#include "config/alert_layers.hpp"
#include "config/cipher.hpp"
#include "config/keys/keys.hpp"
#include "config/limits.hpp"

namespace watchword::config {
namespace {

Analysis analysis_from(const nlohmann::json& detector) {
  Node node = to_node(detector);
  Reading reading;
  Analysis analysis;
  declare_detector(analysis).read(Field(node, reading));
  return analysis;
}

Camera camera_from(const nlohmann::json& settings, const nlohmann::json& detector) {
  nlohmann::json merged = {{"detector", detector}};
  merged.merge_patch(settings);
  Node node = to_node(merged);
  Reading reading;
  Camera camera;
  declare_camera(camera).read(Field(node, reading));
  return camera;
}

void warn_outdated(Layers& layers, const std::string& owner, const std::vector<std::string>& keys) {
  for (const std::string& key : keys) {
    layers.warn(formatted("{}.{}: the file or command line has changed since this was set over the API, and now wins",
                          owner, key));
  }
}

/// Calls `use` with the overridden settings, giving up each override that the validator refuses.
void use_what_fits(Layers& layers, const std::string& owner, const Declared& declared, Overrides& overrides,
                   const std::function<void(const nlohmann::json&)>& use) {
  while (true) {
    try {
      return use(with_overrides(declared, overrides));
    } catch (const Refusal& refusal) {
      if (overrides.erase(refusal.path.substr(0, refusal.path.find('.'))) == 0) throw;
      layers.warn(formatted("{}.{}: a change made over the API no longer fits and is dropped: {}", owner, refusal.path,
                            refusal.what()));
    }
  }
}

/// Elsewhere an edit of the file overrules a change. That must not uncover what somebody has masked.
void keep_drawn_masks(Layers& layers, const std::string& owner, const Declared& declared, Overrides& overrides) {
  const std::string key = "privacy_masks";
  const auto change = overrides.find(key);
  if (change == overrides.end() || change->second.file == declared.fingerprint(key)) return;
  const nlohmann::json in_file = declared.settings.value(key, nlohmann::json::array());
  nlohmann::json all = in_file;
  for (const nlohmann::json& mask : change->second.patch) {
    if (std::find(all.begin(), all.end(), mask) == all.end()) all.push_back(mask);
  }
  if (all == in_file) return;
  change->second = {declared.fingerprint(key), all};
  layers.warn(
      formatted("{}.{}: the masks set over the API stay beside the file's; remove them in the viewer", owner, key));
}

/// Cameras lock an account after a few wrong passwords, so none is tried.
void leave_out_locked_login(Camera& camera) {
  Source& source = camera.source;
  if (holds_encrypted(source.password)) source.username = source.password = "";
  for (std::string* url : {&source.url, &source.analysis_url, &camera.onvif.url}) {
    auto parts = holds_encrypted(*url) ? parse_url(*url) : std::nullopt;
    if (!parts) continue;
    if (holds_encrypted(parts->userinfo)) parts->userinfo.clear();
    *url = without_encrypted(parts->text());
  }
}

void settle_camera(Layers& layers, const Declared& declared, CameraChanges& changes) {
  const std::string owner = "cameras." + declared.id;
  if (!changes.removed.empty()) {
    if (changes.stays_removed(declared)) return;
    layers.warn(owner + ": the file has changed since this was removed over the API, and now wins");
    changes.removed.clear();
  }
  keep_drawn_masks(layers, owner, declared, changes.keys);
  warn_outdated(layers, owner, drop_outdated(changes, declared));
  use_what_fits(layers, owner, declared, changes.keys, [&](const nlohmann::json& settings) {
    layers.cameras.push_back(camera_from(settings, layers.detector));
    layers.cameras.back().id = declared.id;
    leave_out_locked_login(layers.cameras.back());
    layers.documents[declared.id] = settings;
  });
}

}  // namespace

void Layers::settle() {
  warn_outdated(*this, "detector", drop_outdated(changes.detector, declared_detector));
  use_what_fits(*this, "detector", declared_detector, changes.detector, [&](const nlohmann::json& settings) {
    default_analysis = analysis_from(settings);
    detector = settings;
  });

  settle_alerts(*this);

  cameras.clear();
  documents.clear();
  for (const Declared& declared : declared_cameras) {
    const auto changed = std::ranges::find(changes.cameras, declared.id, &CameraChanges::id);
    CameraChanges none;
    settle_camera(*this, declared, changed == changes.cameras.end() ? none : *changed);
  }
  // The rest wait for their camera to come back to the file or the command line.
  for (CameraChanges& changed : changes.cameras) {
    if (!changed.stands_alone() || find_declared(changed.id) != nullptr) continue;
    Declared nothing;
    nothing.id = changed.id;
    try {
      settle_camera(*this, nothing, changed);
    } catch (const Refusal&) {
      warn(formatted("cameras.{}: has no usable url, so it is left out; add it again", changed.id));
    }
  }
  std::erase_if(changes.cameras, [](const CameraChanges& changed) {
    return changed.keys.empty() && changed.removed.empty() && !changed.keeps_id;
  });
  if (cameras.size() > limits::cameras) throw Refusal(formatted("there may be at most {} cameras", limits::cameras));
  alerts = with_known_names(stated_alerts, cameras);
}

const Declared* Layers::find_declared(const std::string& id) const {
  const auto found = std::ranges::find(declared_cameras, id, &Declared::id);
  return found == declared_cameras.end() ? nullptr : &*found;
}

void Layers::warn(std::string warning) {
  if (!std::ranges::contains(warnings, warning)) warnings.push_back(std::move(warning));
}

std::map<std::string, Camera> saved_footage_settings(std::string_view saved) try {
  std::map<std::string, Camera> cameras;
  Changes changes = Changes::parse(saved);
  for (CameraChanges& changed : changes.cameras) {
    std::erase_if(changed.keys,
                  [](const auto& entry) { return !is_among(entry.first, {"privacy_masks", "storage", "recording"}); });
    if (changed.keys.empty()) continue;
    Layers unheard;
    Declared bare;
    bare.settings["url"] = "rtsp://absent";  // The validator asks for one.
    use_what_fits(unheard, changed.id, bare, changed.keys, [&](const nlohmann::json& settings) {
      cameras[changed.id] = camera_from(settings, unheard.detector);
    });
  }
  return cameras;
} catch (const Refusal&) {
  return {};
}

}  // namespace watchword::config
