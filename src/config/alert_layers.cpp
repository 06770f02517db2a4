#include "config/alert_layers.hpp"

#include "base/format.hpp"
#include "base/url.hpp"
#include "config/client_input.hpp"
#include "config/keys/keys.hpp"
#include "config/lists.hpp"
#include "config/webhooks.hpp"

namespace watchword::config {
namespace {

using nlohmann::json;

json flatten_alerts(const json& nested) {
  json flat = json::object();
  for (const auto& [key, value] : nested.items()) {
    if (key != "rules" && key != "webhooks" && key != "modes") {
      flat[key] = value;
      continue;
    }
    for (const auto& [name, entry] : value.items()) flat[key + "." + name] = entry;
  }
  return flat;
}

json nest_alert_entry(const std::string& key, const json& value) {
  const auto dot = key.find('.');
  json nested;
  (dot == std::string::npos ? nested[key] : nested[key.substr(0, dot)][key.substr(dot + 1)]) = value;
  return nested;
}

void read_alert_document(const json& document, Alerts& alerts) {
  Node node = to_node(document);
  Reading reading;
  declare_alert_settings(alerts).read(Field(node, reading));
}

/// Pairs of a rule and a webhook that it names in vain.
std::set<std::pair<std::string, std::string>> missing_webhooks(const Alerts& alerts) {
  std::set<std::pair<std::string, std::string>> missing;
  for (const auto& [name, rule] : alerts.rules) {
    for (const std::string& webhook : rule.webhooks.value_or(std::vector<std::string>())) {
      if (!alerts.webhooks.contains(webhook)) missing.emplace(name, webhook);
    }
  }
  return missing;
}

/// A form sends back what it was shown: a blank for the secret, and "***" for a URL's password.
void keep_hidden_parts(json& patch, const Alerts& before) {
  if (!patch.contains("webhooks") || !patch["webhooks"].is_object()) return;
  for (const auto& [name, sent] : patch["webhooks"].items()) {
    if (!sent.is_object()) continue;
    for (const char* key : {"secret", "token"}) {
      if (sent.value(key, json()) == json("")) sent.erase(key);
    }
    const json url = sent.value("url", json());
    if (!url.is_string() || !url.get<std::string>().contains("***")) continue;
    const auto known = before.webhooks.find(name);
    if (known == before.webhooks.end() || url != json(shown_url(known->second))) {
      throw Refusal(std::string(retype_hidden_password), "webhooks." + name + ".url");
    }
    sent.erase("url");
  }
}

/// A merge patch on a rule that has gone would make one with few filters, or none. `exists` says what the client saw.
void check_expectations(json& patch, const json& current) {
  for (const std::string group : {"rules", "webhooks", "modes"}) {
    if (!patch.contains(group) || !patch[group].is_object()) continue;
    for (const auto& [name, sent] : patch[group].items()) {
      if (!sent.contains("exists")) continue;
      const std::string path = group + "." + name;
      if (!sent["exists"].is_boolean()) throw Refusal("must be true or false", path + ".exists");
      if (const bool expected = sent["exists"]; expected != current[group].contains(name)) {
        throw Conflict(expected ? "has been removed meanwhile, so nothing was saved; add it again if you want it"
                                : "is a name that is taken; choose another",
                       path);
      }
      sent.erase("exists");
    }
  }
}

/// A client is not shown the headers, and so cannot name those that are to go.
void drop_replaced_headers(json& wanted, const json& patch) {
  const json sent = patch.value("webhooks", json());
  for (const auto& [name, webhook] : wanted["webhooks"].items()) {
    if (sent.contains(name) && sent[name].contains("headers")) webhook.erase("headers");
  }
}

/// A stored token or header must not follow a webhook to another host.
void check_moved_webhooks(const Alerts& before, const Alerts& after, const json& patch) {
  const auto host_of = [](const Webhook& webhook) { return parse_url(webhook.url).value_or(Url()).host; };
  for (const auto& [name, webhook] : after.webhooks) {
    const auto known = before.webhooks.find(name);
    if (known == before.webhooks.end() || host_of(known->second) == host_of(webhook)) continue;
    const json sent = patch.value("webhooks", json::object()).value(name, json());
    for (const auto& [key, kept] :
         {std::pair{"token", !webhook.token.empty()}, {"headers", !webhook.headers.empty()}}) {
      if (kept && !sent.contains(key))
        throw Refusal("must be typed again, since the address has another host", "webhooks." + name + "." + key);
    }
  }
}

bool sends_broker_password(const json& patch) {
  const json mqtt = patch.value("mqtt", json::object());
  const json url = mqtt.value("url", json());
  const std::string text = url.is_string() ? url.get<std::string>() : "";
  const auto parts = parse_url(text.contains("://") ? text : "mqtt://" + text);
  return mqtt.contains("password") || (parts && parts->userinfo.contains(':'));
}

}  // namespace

Declared declare_alerts(const Alerts& alerts, const json& written) {
  const json settings = flatten_alerts(spell_alerts(alerts));
  json marks = flatten_alerts(written);
  // A rule with no keys is there all the same.
  for (const auto& [key, value] : settings.items()) marks.emplace(key, nullptr);
  // A password from the API must not follow ${NAME} to another broker.
  if (alerts.mqtt) marks["mqtt"]["broker"] = alerts.mqtt->url();
  return {{}, settings, marks};
}

void settle_alerts(Layers& layers) {
  Overrides& overrides = layers.changes.alerts;
  for (const std::string& key : drop_outdated(overrides, layers.declared_alerts)) {
    layers.warn(formatted("alerts.{}: the file has changed since this was set over the API, and now wins", key));
  }
  layers.stated_alerts = {};
  const json entries = with_overrides(layers.declared_alerts, overrides);
  for (const auto& [key, value] : entries.items()) {
    try {
      read_alert_document(nest_alert_entry(key, value), layers.stated_alerts);
    } catch (const Refusal& refusal) {
      if (overrides.erase(key) == 0) throw;
      layers.warn(formatted("alerts.{}: a change made over the API no longer fits and is dropped: {}", refusal.path,
                            refusal.what()));
      if (!layers.declared_alerts.settings.contains(key)) continue;
      read_alert_document(nest_alert_entry(key, layers.declared_alerts.settings[key]), layers.stated_alerts);
    }
  }
  for (const auto& [rule, webhook] : missing_webhooks(layers.stated_alerts)) {
    layers.warn(formatted("alerts.rules.{}.webhooks: there is no webhook \"{}\" any more", rule, webhook));
  }
}

Alerts with_known_names(Alerts alerts, const std::vector<Camera>& cameras) {
  std::vector<std::string> ids;
  ids.reserve(cameras.size());
  for (const Camera& camera : cameras) ids.push_back(camera.id);
  for (auto& [name, rule] : alerts.rules) {
    match_names(rule.cameras, ids);
    std::vector<std::string> zones;
    std::vector<std::string> lines;
    for (const Camera& camera : cameras) {
      if (!rule.cameras.empty() && !std::ranges::contains(rule.cameras, camera.id)) continue;
      for (const Zone& zone : camera.analysis.vision.zones) zones.push_back(zone.name);
      for (const Line& line : camera.analysis.vision.lines) lines.push_back(line.name);
    }
    match_names(rule.zones, zones);
    match_names(rule.lines, lines);
  }
  std::vector<std::string> all_zones;
  for (const Camera& camera : cameras) {
    for (const Zone& zone : camera.analysis.vision.zones) all_zones.push_back(zone.name);
  }
  for (auto& [name, mode] : alerts.modes) {
    for (auto* names : {&mode.cameras, &mode.no_recording, &mode.no_listening, &mode.cameras_off})
      match_names(*names, ids);
    match_names(mode.zones, all_zones);
  }
  return alerts;
}

void change_alerts(Layers& layers, json patch) {
  const Alerts& before = layers.stated_alerts;
  json wanted = spell_alerts(before);
  check_expectations(patch, wanted);
  keep_hidden_parts(patch, before);
  drop_replaced_headers(wanted, patch);
  wanted.merge_patch(patch);
  Alerts after;
  read_alert_document(wanted, after);
  check_moved_webhooks(before, after, patch);

  if (before.mqtt && after.mqtt && !before.mqtt->password.empty() && before.mqtt->url() != after.mqtt->url() &&
      !sends_broker_password(patch)) {
    throw Refusal(std::string(retype_stored_password), "mqtt.password");
  }
  const auto missing_before = missing_webhooks(before);
  for (const auto& [rule, webhook] : missing_webhooks(after)) {
    if (missing_before.contains({rule, webhook})) continue;
    throw Refusal(before.webhooks.contains(webhook)
                      ? formatted("still names the webhook \"{}\"; take it out of this rule too", webhook)
                      : formatted("there is no webhook \"{}\"; add it first", webhook),
                  "rules." + rule + ".webhooks");
  }
  layers.changes.alerts = overrides_between(layers.declared_alerts, flatten_alerts(spell_alerts(after)));
}

}  // namespace watchword::config
