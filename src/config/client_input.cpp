#include "config/client_input.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "base/url.hpp"
#include "config/keys/keys.hpp"
#include "config/sources.hpp"

namespace watchword::config {
namespace {

constexpr std::string_view hidden_password = "***";

std::string restore_from(const std::string& sent, const std::string& known) {
  if (sent == hide_url_password(known)) return known;
  const auto url = parse_url(sent);
  const auto donor = parse_url(known);
  if (!url || !donor || to_lower(url->host) != to_lower(donor->host)) return {};

  std::map<std::string, std::string> stored;
  replace_url_passwords(known,
                        [&](const UrlPassword& each) { return stored.emplace(each.place, each.text).first->second; });
  const std::string restored = replace_url_passwords(sent, [&](const UrlPassword& each) {
    return each.text == hidden_password && stored.contains(each.place) ? stored[each.place] : std::string(each.text);
  });
  // What was hidden must hide again in its new place.
  const bool whole = !restored.contains(hidden_password) && hide_url_password(restored) == hide_url_password(sent);
  return whole ? restored : std::string();
}

}  // namespace

const std::vector<std::string>& url_keys() {
  static const std::vector<std::string> keys = camera_description().keys_with(trait::url);
  return keys;
}

std::set<std::string> hosts_of(const nlohmann::json& camera) {
  std::set<std::string> hosts;
  for (const std::string& key : url_keys()) {
    if (const auto url = parse_url(camera.value(key, ""))) hosts.insert(to_lower(url->host));
  }
  return hosts;
}

std::string restore_url(const std::string& url, const std::string& key, const nlohmann::json& known) {
  if (url == known.value(key, "") || !url.contains(hidden_password)) return url;
  for (const char* donor : {key.c_str(), "url", "analysis_url"}) {
    if (std::string restored = restore_from(url, known.value(donor, "")); !restored.empty()) return restored;
  }
  return {};
}

void admit_urls(nlohmann::json& camera, const nlohmann::json& before) {
  for (const std::string& key : url_keys()) {
    if (!camera.contains(key)) continue;
    const std::string url = restore_url(camera.value(key, ""), key, before);
    if (url.empty()) {
      throw Refusal(std::string(retype_hidden_password), key);
    }
    if (const auto fault = url == before.value(key, "") ? std::nullopt : url_fault(url)) {
      throw Refusal(
          *fault + (is_camera_url(url)
                        ? ""
                        : "; a video file can be named only in the configuration file or on the command line"),
          key);
    }
    camera[key] = url;
  }
}

void carry_password(nlohmann::json& camera, const nlohmann::json& before, bool replacement) {
  if (before.value("password", "").empty()) return;
  const auto known = hosts_of(before);
  const auto hosts = hosts_of(camera);
  if (std::ranges::includes(known, hosts)) {
    camera["password"] = before["password"];
  } else if (!replacement || std::ranges::find_first_of(hosts, known) != hosts.end()) {
    throw Refusal(std::string(retype_stored_password), "password");
  }
}

void admit_models(const nlohmann::json& detector, const nlohmann::json& before, const std::string& path) {
  for (std::string key : {"/model", "/region/model", "/sweep/model"}) {
    const nlohmann::json::json_pointer place(key);
    const std::string model = detector.value(place, "");
    if (model == before.value(place, "")) continue;
    if (model.starts_with('.') || model.starts_with('~') || model.find_first_of("/\\:") != std::string::npos) {
      std::ranges::replace(key, '/', '.');
      throw Refusal("must be a model's name, not a path; put the file in the models folder and give its name",
                    join_path(path, key.substr(1)));
    }
  }
}

}  // namespace watchword::config
