#include "config/changes.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/url.hpp"
#include "config/cipher.hpp"
#include "config/client_input.hpp"
#include "config/node.hpp"
#include "config/quantities.hpp"

namespace watchword::config {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Override, file, patch)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CameraChanges, id, removed, keys, login, hosts, address, keeps_id)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Changes, detector, cameras)

namespace {

constexpr int changes_version = 2;

/// Version 1 took "200Gb" for bytes and "1.000GB" for one, and saved `switches: true` when nobody had chosen it.
void upgrade_changes(Changes& changes) {
  const nlohmann::json::json_pointer max_size("/max_size");
  for (CameraChanges& camera : changes.cameras) {
    const auto storage = camera.keys.find("storage");
    if (storage == camera.keys.end() || !storage->second.patch.contains(max_size)) continue;
    nlohmann::json& size = storage->second.patch[max_size];
    if (!size.is_string() || parse_bytes(size.get<std::string>())) continue;
    const std::string typed = size;
    std::string_view unit = typed;
    const std::string number = formatted("{}", take_number(unit).value_or(0));
    size = number + (check_separators(number) ? "" : "0") + to_lower(unit);
  }
  const auto mqtt = changes.alerts.find("mqtt");
  if (mqtt != changes.alerts.end() && mqtt->second.file.empty() && mqtt->second.patch.is_object()) {
    mqtt->second.patch["switches"] = false;
  }
}

/// Without its key, a fingerprint cannot show an edit, so the file as it is now counts as unchanged.
void renew_if_locked(std::string& fingerprint, const std::string& now) {
  if (is_encrypted(fingerprint)) fingerprint = now;
}

/// Nodes store their fingerprints of the file for each other to see.
nlohmann::json without_passwords(nlohmann::json written) {
  if (!written.is_object()) return written;
  written.erase("password");
  for (const std::string& key : url_keys()) {
    if (written.contains(key) && written[key].is_string()) written[key] = hide_url_password(written.value(key, ""));
  }
  return written;
}

nlohmann::json merge_patch_between(const nlohmann::json& from, const nlohmann::json& to) {
  if (!from.is_object() || !to.is_object()) return to;
  auto patch = nlohmann::json::object();
  for (const auto& [key, value] : from.items()) {
    if (!to.contains(key)) patch[key] = nullptr;
  }
  for (const auto& [key, value] : to.items()) {
    if (!from.contains(key)) {
      patch[key] = value;
    } else if (from[key] != value) {
      patch[key] = merge_patch_between(from[key], value);
    }
  }
  return patch;
}

}  // namespace

Declared::Declared(std::string name, nlohmann::json checked, const nlohmann::json& written)
    : id(std::move(name)), settings(std::move(checked)), public_fingerprint(sha256(without_passwords(written).dump())) {
  for (const auto& [key, value] : written.items()) fingerprints[key] = sha256(value.dump());
}

std::string Declared::fingerprint(const std::string& key) const {
  const auto found = fingerprints.find(key);
  return found == fingerprints.end() ? std::string() : found->second;
}

std::string Declared::whole_fingerprint() const { return sha256(nlohmann::json(fingerprints).dump()); }

std::string Declared::login_fingerprint() const {
  return sha256(fingerprint("url") + "," + fingerprint("analysis_url") + "," + fingerprint("password") +
                nlohmann::json(hosts_of(settings)).dump());
}

std::string Declared::address_fingerprint() const {
  const std::string source = settings.value("url", "");
  if (source.empty()) return {};
  const auto url = parse_url(hide_url_password(source));
  return sha256(url ? to_lower(url->host) + url->rest : source);
}

bool CameraChanges::is_for(const Declared& declared) const {
  return login == declared.login_fingerprint() || (!address.empty() && address == declared.address_fingerprint());
}

bool CameraChanges::stays_removed(const Declared& declared) {
  renew_if_locked(removed, declared.whole_fingerprint());
  return removed == declared.whole_fingerprint();
}

bool CameraChanges::stands_alone() const { return keys.contains("url") && keys.at("url").file.empty(); }

Changes Changes::parse(std::string_view text) {
  if (text.empty()) return {};
  try {
    const auto document = nlohmann::json::parse(text);
    if (document.at("version").get<int>() > changes_version) {
      throw Refusal("the changes saved in the data folder are from a newer Watchword; upgrade, or use another folder");
    }
    auto changes = document.get<Changes>();
    changes.alerts = document.value("alerts", Overrides());
    if (document.at("version") == 1) upgrade_changes(changes);
    return changes;
  } catch (const nlohmann::json::exception&) {
    throw Refusal("the changes saved in the data folder are damaged; restore a backup, or use another folder");
  }
}

std::string Changes::text() const {
  nlohmann::json document = *this;
  document["version"] = changes_version;
  if (!alerts.empty()) document["alerts"] = alerts;
  return document.dump();
}

Overrides overrides_between(const Declared& declared, const nlohmann::json& wanted) {
  Overrides overrides;
  const auto patch = merge_patch_between(declared.settings, wanted);
  for (const auto& [key, value] : patch.items()) overrides[key] = {declared.fingerprint(key), value};
  for (const std::string& key : url_keys()) {
    if (!overrides.contains(key) || !wanted.contains(key)) continue;
    // A password that the file supplies stays there.
    const std::string url = wanted.value(key, "");
    const std::string hidden = hide_url_password(url);
    if (restore_url(hidden, key, declared.settings) == url) overrides[key].patch = hidden;
  }
  return overrides;
}

nlohmann::json with_overrides(const Declared& declared, const Overrides& overrides) {
  auto patch = nlohmann::json::object();
  for (const auto& [key, change] : overrides) patch[key] = change.patch;
  for (const std::string& key : url_keys()) {
    if (!patch.contains(key) || !patch[key].is_string()) continue;
    const std::string url = restore_url(patch.value(key, ""), key, declared.settings);
    if (url.empty()) throw Refusal("its password is no longer in the file", key);
    patch[key] = url;
  }
  nlohmann::json settings = declared.settings;
  settings.merge_patch(patch);
  return settings;
}

std::vector<std::string> drop_outdated(Overrides& overrides, const Declared& declared) {
  std::vector<std::string> dropped;
  for (auto& [key, change] : overrides) {
    renew_if_locked(change.file, declared.fingerprint(key));
    if (change.file != declared.fingerprint(key)) dropped.push_back(key);
  }
  for (const std::string& key : dropped) overrides.erase(key);
  return dropped;
}

std::vector<std::string> drop_outdated(CameraChanges& changes, const Declared& declared) {
  auto dropped = drop_outdated(changes.keys, declared);
  renew_if_locked(changes.login, declared.login_fingerprint());
  const bool has_password = changes.keys.contains("password") ? !changes.keys["password"].patch.is_null()
                                                              : declared.settings.contains("password");
  if (changes.login != declared.login_fingerprint() && has_password && changes.hosts != hosts_of(declared.settings)) {
    for (const char* key : {"url", "analysis_url", "onvif_url", "password"}) {
      if (changes.keys.erase(key) > 0) dropped.emplace_back(key);
    }
  }
  // A rename is told by the source. Another stream on the command line only borrows the id until its owner is back.
  if (!declared.from_command_line || changes.is_for(declared)) {
    changes.address = declared.address_fingerprint();
    if (!changes.keys.empty()) changes.login = declared.login_fingerprint();
  }
  return dropped;
}

}  // namespace watchword::config
