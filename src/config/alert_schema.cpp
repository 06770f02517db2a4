#include "config/alert_schema.hpp"

#include <sodium.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <ranges>

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/url.hpp"
#include "config/configuration.hpp"
#include "config/limits.hpp"
#include "config/lists.hpp"
#include "config/schedule_schema.hpp"

namespace watchword::config {
namespace {

constexpr std::array<std::string_view, 13> event_types{
    "object.start", "object.end",   "zone.enter", "zone.exit",    "zone.dwell",    "line.cross",    "speech",
    "watchword",    "motion.start", "motion.end", "scene.change", "camera.online", "camera.offline"};

/// "zone" stands for all the types that begin with it.
std::vector<std::string> read_event_types(const Field& field) {
  std::vector<std::string> types;
  for (const std::string& word : field.words()) {
    const std::string typed = to_lower(word);
    const auto is_meant = [&](std::string_view type) { return type == typed || type.starts_with(typed + "."); };
    if (std::ranges::none_of(event_types, is_meant)) {
      std::string all;
      for (const std::string_view type : event_types) all.append(all.empty() ? "" : ", ").append(type);
      field.refuse("takes " + all);
    }
    for (const std::string_view type : event_types) {
      if (is_meant(type) && !std::ranges::contains(types, type)) types.emplace_back(type);
    }
  }
  return types;
}

/// Refuses filters that no one event can pass.
void check_can_fire(const Field& field, const AlertRule& rule) {
  const auto can_pass = [&](std::string_view type) {
    const bool in_zone = type.starts_with("zone.");
    const bool on_line = type == "line.cross";
    return (rule.types.empty() || std::ranges::contains(rule.types, type)) &&
           (rule.labels.empty() || in_zone || on_line || type.starts_with("object.")) &&
           ((rule.zones.empty() && rule.lines.empty()) || (in_zone && !rule.zones.empty()) ||
            (on_line && !rule.lines.empty())) &&
           (rule.phrases.empty() || type == "speech" || type == "watchword");
  };
  if (std::ranges::none_of(event_types, can_pass)) {
    field.refuse(
        "can never fire: zones go with zone events, lines with crossings, labels with those and with objects, "
        "and phrases with speech and watchwords; choose other events, or make two rules");
  }
}

AlertRule read_rule(const Field& field, const Alerts& alerts) {
  AlertRule rule;
  const auto read_webhooks = [&](const Field& value) {
    rule.webhooks = value.names();
    match_names(*rule.webhooks, alerts.webhooks | std::views::keys | std::ranges::to<std::vector>());
    // The layers are checked against each other later; the file must hold together by itself.
    for (const std::string& name : *rule.webhooks) {
      if (value.reading().folder && !alerts.webhooks.contains(name)) {
        value.refuse(formatted("there is no webhook \"{}\" under alerts.webhooks", name));
      }
    }
  };
  field.read_keys({
      {"enabled", [&](const Field& value) { rule.enabled = value.flag(); }},
      {"cameras", [&](const Field& value) { rule.cameras = value.names(); }},
      {"types", [&](const Field& value) { rule.types = read_event_types(value); }},
      {"labels", [&](const Field& value) { rule.labels = value.labels(); }},
      {"zones", [&](const Field& value) { rule.zones = value.names(); }},
      {"lines", [&](const Field& value) { rule.lines = value.names(); }},
      {"phrases", [&](const Field& value) { rule.phrases = value.phrases(); }},
      {"schedule", [&](const Field& value) { rule.schedule = read_schedule(value); }},
      {"time_zone", [&](const Field& value) { rule.time_zone = read_time_zone(value); }},
      {"cooldown", [&](const Field& value) { rule.cooldown = value.duration({}, std::chrono::days(30)); }},
      {"webhooks", read_webhooks},
  });
  check_can_fire(field, rule);
  return rule;
}

/// Takes HOST or HOST:PORT.
std::optional<Address> parse_remote(const std::string& host, int usual_port) {
  const bool has_port = host.contains(':') && !host.ends_with(']');
  const auto address = parse_address(has_port ? host : formatted("{}:{}", host, usual_port));
  if (!address || address->port == 0 || host.starts_with(':') || host.empty()) return std::nullopt;
  return *address;
}

Url read_web_address(const Field& field, const std::string& text, std::string_view example) {
  const auto url = parse_url(text);
  if (!url || (url->scheme != "http" && url->scheme != "https") || !parse_remote(url->host, 80)) {
    field.refuse(formatted("must be an http:// or https:// address, such as {}", example));
  }
  if (url->host.contains(' ') || url->rest.contains(' ')) field.refuse("holds a space; write it as %20");
  return *url;
}

void read_signing_secret(const Field& field, Webhook& webhook) {
  constexpr std::string_view mark = "whsec_";
  webhook.key = webhook.secret = field.text();
  if (!webhook.secret.starts_with(mark)) return;
  const std::string encoded = webhook.secret.substr(mark.size());
  std::size_t size = 0;
  if (sodium_base642bin(reinterpret_cast<unsigned char*>(webhook.key.data()), webhook.key.size(), encoded.data(),
                        encoded.find_last_not_of('=') + 1, nullptr, &size, nullptr,
                        sodium_base64_VARIANT_ORIGINAL_NO_PADDING) != 0 ||
      size == 0) {
    field.refuse("starts with whsec_, so the rest must be base64; `openssl rand -base64 32` makes some");
  }
  webhook.key.resize(size);
}

Webhook read_webhook(const Field& field) {
  Webhook webhook;
  const auto read_url = [&](const Field& value) {
    webhook.url = read_web_address(value, value.text(), "https://example.org/hook").text();
  };
  field.read_keys({{.name = "url", .read = read_url, .required = true},
                   {.name = "secret",
                    .read = [&](const Field& value) { read_signing_secret(value, webhook); },
                    .required = true,
                    .secret = true}});
  return webhook;
}

std::string read_public_url(const Field& field) {
  const std::string text(trim(field.exact_text()));
  if (text.empty()) return {};
  // An address copied from the viewer ends in its page.
  Url url = read_web_address(field, text.substr(0, text.find('#')), "https://nvr.example.org");
  if (!url.userinfo.empty() || url.rest.contains('?'))
    field.refuse("goes into every alert, so it takes no login or query");
  url.rest.erase(url.rest.find_last_not_of('/') + 1);
  return url.text();
}

/// Gives the login that the URL holds.
std::string read_broker(const Field& field, Mqtt& mqtt) {
  const std::string text = field.text();
  const Url url = parse_url(text.contains("://") ? text : "mqtt://" + text).value_or(Url());
  mqtt.tls = url.scheme == "mqtts" || url.scheme == "ssl";
  const auto address = parse_remote(url.host, mqtt.tls ? 8883 : 1883);
  if (!(mqtt.tls || url.scheme == "mqtt" || url.scheme == "tcp") || !address || url.rest.size() > 1) {
    field.refuse("must be mqtt://HOST or, for TLS, mqtts://HOST, with :PORT if that is not 1883 or 8883");
  }
  mqtt.host = to_lower(address->host);
  mqtt.port = address->port;
  const std::string login = percent_decode(url.userinfo);
  if (!is_utf8(login) || std::ranges::any_of(login, [](unsigned char letter) { return std::iscntrl(letter) != 0; })) {
    field.refuse("holds a login that is not text; give the username and the password apart from the address");
  }
  return url.userinfo;
}

void read_topic_prefix(const Field& field, std::string& prefix) {
  std::string text(trim(field.exact_text()));
  text.erase(text.find_last_not_of("/ ") + 1);
  if (text.find_first_of("+#") != std::string::npos || text.starts_with('$') || text.size() > limits::name_bytes) {
    field.refuse(formatted("starts each topic, so it cannot hold + or #, start with $, or be longer than {} bytes",
                           limits::name_bytes));
  }
  if (!text.empty()) prefix = text;
}

Mqtt read_mqtt(const Field& field) {
  Mqtt mqtt;
  std::string login;
  field.read_keys({
      {.name = "url", .read = [&](const Field& value) { login = read_broker(value, mqtt); }, .required = true},
      {"username", [&](const Field& value) { mqtt.username = value.exact_text(); }},
      {.name = "password", .read = [&](const Field& value) { mqtt.password = value.exact_text(); }, .secret = true},
      {"prefix", [&](const Field& value) { read_topic_prefix(value, mqtt.prefix); }},
      {"switches", [&](const Field& value) { mqtt.switches = value.flag(); }},
      {"discovery", [&](const Field& value) { mqtt.discovery = value.flag(); }},
      {"discovery_prefix", [&](const Field& value) { read_topic_prefix(value, mqtt.discovery_prefix); }},
  });
  const auto colon = login.find(':');
  if (!login.empty()) mqtt.username = percent_decode(login.substr(0, colon));
  if (colon != std::string::npos) mqtt.password = percent_decode(login.substr(colon + 1));
  return mqtt;
}

nlohmann::json spell_rule(const AlertRule& rule) {
  nlohmann::json spelled = {{"enabled", rule.enabled}, {"cooldown", formatted("{}s", to_seconds(rule.cooldown))}};
  for (const auto& [key, list] : {std::pair{"cameras", &rule.cameras},
                                  {"types", &rule.types},
                                  {"labels", &rule.labels},
                                  {"zones", &rule.zones},
                                  {"lines", &rule.lines},
                                  {"phrases", &rule.phrases}}) {
    if (!list->empty()) spelled[key] = *list;
  }
  for (const TimeWindow& window : rule.schedule) spelled["schedule"].push_back(spell_window(window));
  if (!rule.time_zone.empty()) spelled["time_zone"] = rule.time_zone;
  if (rule.webhooks) spelled["webhooks"] = *rule.webhooks;
  return spelled;
}

nlohmann::json spell_mqtt(const Mqtt& mqtt) {
  nlohmann::json spelled = {{"url", mqtt.url()},
                            {"prefix", mqtt.prefix},
                            {"switches", mqtt.switches},
                            {"discovery", mqtt.discovery},
                            {"discovery_prefix", mqtt.discovery_prefix}};
  if (!mqtt.username.empty()) spelled["username"] = mqtt.username;
  if (!mqtt.password.empty()) spelled["password"] = mqtt.password;
  return spelled;
}

}  // namespace

std::string Mqtt::url() const {
  return formatted("{}://{}:{}", tls ? "mqtts" : "mqtt", host.contains(':') ? "[" + host + "]" : host, port);
}

void read_alerts(const Field& field, Alerts& alerts) {
  std::vector<Field> rules;
  const auto read_webhooks = [&](const Field& value) {
    for (const Field& each : value.named(limits::webhooks)) {
      if (each.name() == "." || each.name() == "..") each.refuse(R"(a webhook cannot be named "." or "..")");
      alerts.webhooks[each.name()] = read_webhook(each);
    }
  };
  field.read_keys({
      {"rules", [&](const Field& value) { rules = value.named(limits::rules); }},
      {"webhooks", read_webhooks},
      {"mqtt", [&](const Field& value) { alerts.mqtt = read_mqtt(value); }},
      {"public_url", [&](const Field& value) { alerts.public_url = read_public_url(value); }},
  });
  for (const Field& rule : rules) alerts.rules[rule.name()] = read_rule(rule, alerts);
}

nlohmann::json spell_alerts(const Alerts& alerts) {
  nlohmann::json spelled = {{"rules", nlohmann::json::object()}, {"webhooks", nlohmann::json::object()}};
  for (const auto& [name, rule] : alerts.rules) spelled["rules"][name] = spell_rule(rule);
  for (const auto& [name, hook] : alerts.webhooks)
    spelled["webhooks"][name] = {{"url", hook.url}, {"secret", hook.secret}};
  if (alerts.mqtt) spelled["mqtt"] = spell_mqtt(*alerts.mqtt);
  if (!alerts.public_url.empty()) spelled["public_url"] = alerts.public_url;
  return spelled;
}

}  // namespace watchword::config
