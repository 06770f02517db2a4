#include <algorithm>
#include <memory>
#include <ranges>

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/url.hpp"
#include "config/configuration.hpp"
#include "config/keys/keys.hpp"
#include "config/keys/webhooks.hpp"
#include "config/limits.hpp"
#include "config/lists.hpp"
#include "events/type.hpp"

namespace watchword::config {
namespace {

const std::vector<std::string_view>& rule_types() {
  static const auto names = [] {
    std::vector<std::string_view> all{"visit", "health"};
    all.insert(all.end(), events::type_names.begin(), events::type_names.end());
    return all;
  }();
  return names;
}

/// "zone" stands for all the types that begin with it.
std::vector<std::string> read_event_types(const Field& field) {
  std::vector<std::string> types;
  for (const std::string& word : field.words()) {
    const std::string typed = to_lower(word);
    const auto is_meant = [&](std::string_view type) { return type == typed || type.starts_with(typed + "."); };
    if (std::ranges::none_of(rule_types(), is_meant)) {
      field.refuse("takes " + spell_series(rule_types(), ", "));
    }
    for (const std::string_view type : rule_types()) {
      if (is_meant(type) && !std::ranges::contains(types, type)) types.emplace_back(type);
    }
  }
  return types;
}

/// Refuses filters that no one event can pass.
void check_can_fire(const Field& field, const AlertRule& rule) {
  const auto can_pass = [&](const events::TypeInfo& type) {
    const bool in_zone = type.subject == events::Subject::zone;
    const bool on_line = type.subject == events::Subject::line;
    return (rule.types.empty() || std::ranges::contains(rule.types, type.name)) &&
           (rule.labels.empty() || in_zone || on_line || type.subject == events::Subject::track) &&
           ((rule.zones.empty() && rule.lines.empty()) || (in_zone && !rule.zones.empty()) ||
            (on_line && !rule.lines.empty())) &&
           (rule.phrases.empty() || type.subject == events::Subject::words);
  };
  const bool is_plain = rule.labels.empty() && rule.zones.empty() && rule.lines.empty() && rule.phrases.empty();
  if (std::ranges::contains(rule.types, visit_type) || (is_plain && std::ranges::contains(rule.types, health_type)))
    return;
  if (std::ranges::none_of(events::types, can_pass)) {
    field.refuse(
        "can never fire: zones go with zone events, lines with crossings, labels with those and with objects, "
        "and phrases with speech and watchwords; choose other events, or make two rules");
  }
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

Value declare_rule_webhooks(std::optional<std::vector<std::string>>& names, const Alerts& alerts) {
  const auto read = [&names, &alerts](const Field& field) {
    names = field.names();
    match_names(*names, alerts.webhooks | std::views::keys | std::ranges::to<std::vector>());
    // The layers are checked against each other later; the file must hold together by itself.
    for (const std::string& name : *names) {
      if (field.reading().folder && !alerts.webhooks.contains(name)) {
        field.refuse(formatted("there is no webhook \"{}\" under alerts.webhooks", name));
      }
    }
  };
  return {Value::Kind::words, read, names ? nlohmann::json(*names) : nlohmann::json()};
}

std::vector<std::string> read_rule_modes(const Field& field) {
  std::vector<std::string> names = field.names();
  for (std::string& name : names) name = to_lower(name);
  return names;
}

Value declare_rule(AlertRule& rule, const Alerts& alerts) {
  Value keys = as::map({
      {"enabled", as::flag(rule.enabled), "`false` keeps the rule from firing."},
      {"cameras", as::words(rule.cameras, &Field::names).otherwise("all"),
       "The event comes from a camera with one of these ids."},
      {"types", as::words(rule.types, read_event_types).among(rule_types()).otherwise("all raw events"),
       "`visit` sends one message for each visit, and `health` one when something fails or is mended. The others are "
       "raw events. A first part, such as `zone`, stands for all the types that begin with it."},
      {"labels", as::words(rule.labels, &Field::labels).otherwise("any"),
       "The track has one of these labels, in any case. The camera's own `labels` must have it."},
      {"zones", as::words(rule.zones, &Field::names).otherwise("anywhere"), "The event is in one of these zones."},
      {"lines", as::words(rule.lines, &Field::names).otherwise("anywhere"),
       "The event is on one of these lines. With `zones` too, either will do."},
      {"phrases", as::words(rule.phrases, &Field::phrases).otherwise("any"),
       "A `speech` or `watchword` event has these whole words, whatever their case and accents. The camera needs "
       "`transcribe`."},
      {"modes", as::words(rule.modes, read_rule_modes).otherwise("those that alert"),
       "The rule fires only in these modes, even if they make no alerts themselves, as `home` does not."},
      {"schedule", declare_schedule(rule.schedule), "The rule fires only within these windows."},
      {"time_zone", as::text(rule.time_zone, read_time_zone).otherwise("`alerts.time_zone`"),
       "The schedule follows this IANA time zone, such as `Europe/Berlin`."},
      {"cooldown", as::duration(rule.cooldown, {}, std::chrono::days(30)),
       "After an alert on a raw event, the rule is quiet for this long for that camera. For visits, it is quiet only "
       "about the same visitor."},
      {"webhooks", declare_rule_webhooks(rule.webhooks, alerts).otherwise("all"),
       "The alert goes to the webhooks with these names. `[]` leaves only MQTT."},
      {"push", only_if(rule.push, as::flag(rule.push)).otherwise("`false`"),
       "The alert also goes to the devices that have notifications on. They get alert visits without any rule."},
  });
  return std::move(keys).then([&rule](const Field& field) { check_can_fire(field, rule); });
}

Value declare_topic_prefix(std::string& prefix) {
  return as::text(prefix).read_by([&prefix](const Field& field) { read_topic_prefix(field, prefix); });
}

Value declare_mqtt(Mqtt& mqtt) {
  const auto login = std::make_shared<std::string>();
  const auto read_url = [&mqtt](const Field& field) { return read_broker(field, mqtt); };
  Value keys = as::map({
      {"url", as::custom(Value::Kind::text, *login, read_url, mqtt.url()),
       "Give `mqtt://HOST`, or `mqtts://HOST` for TLS, with `:PORT` if that is not 1883 or 8883.", trait::required},
      {"username", as::text(mqtt.username, &Field::exact_text), "The server logs in at the broker with this name."},
      {"password", as::text(mqtt.password, &Field::exact_text), "This goes with `username`.", trait::secret},
      {"prefix", declare_topic_prefix(mqtt.prefix),
       "Topics start with `PREFIX/NODE/`, where `NODE` is the server's `node`."},
      {"switches", as::flag(mqtt.switches),
       "`true` lets whoever may publish at the broker stop a camera or turn on its transcription, with no Watchword "
       "login."},
      {"discovery", as::flag(mqtt.discovery), "The cameras are announced to Home Assistant."},
      {"discovery_prefix", declare_topic_prefix(mqtt.discovery_prefix),
       "The topics of those announcements start with this."},
  });
  return std::move(keys).then([&mqtt, login](const Field&) {
    const auto colon = login->find(':');
    if (!login->empty()) mqtt.username = percent_decode(login->substr(0, colon));
    if (colon != std::string::npos) mqtt.password = percent_decode(login->substr(colon + 1));
  });
}

}  // namespace

std::string Mqtt::url() const {
  return formatted("{}://{}:{}", tls ? "mqtts" : "mqtt", host.contains(':') ? "[" + host + "]" : host, port);
}

Value declare_alert_settings(Alerts& alerts) {
  AlertRule rule;
  Webhook webhook;
  Mqtt mqtt;
  // Rules name webhooks, so they are read last.
  const auto rules = std::make_shared<std::vector<Field>>();
  const auto put_off_rule = [rules](const Field& field) { rules->push_back(field); };
  const auto read_webhook = [&alerts](const Field& field) {
    if (field.name() == "." || field.name() == "..") field.refuse(R"(a webhook cannot be named "." or "..")");
    Webhook taken;
    declare_webhook(taken).read(field);
    alerts.webhooks[field.name()] = taken;
  };
  const auto read_mqtt = [&alerts](const Field& field) {
    Mqtt taken;
    declare_mqtt(taken).read(field);
    alerts.mqtt = taken;
  };
  Value keys = as::map({
      {"rules", as::named(limits::rules, declare_rule(rule, alerts).called("AlertRule"), put_off_rule),
       "An event must pass every filter that a rule has, and any one item of a list will do.", trait::always_shown},
      {"webhooks", as::named(limits::webhooks, declare_webhook(webhook).called("Webhook"), read_webhook),
       "These receivers get alerts over HTTP.", trait::always_shown},
      {"mqtt", declare_mqtt(mqtt).called("Mqtt").read_by(read_mqtt),
       "This broker gets alerts, events, counts and pictures."},
      {"modes", declare_modes(alerts.modes),
       "The mode decides which visits are alerts. `home`, `away` and `night` are always there, and any others may be "
       "added.",
       trait::always_shown},
      {"visits", declare_visit_limits(alerts.visits), "These decide where one visit ends and the next begins."},
      {"time_zone", as::text(alerts.time_zone, read_time_zone).otherwise("`TZ`, or else the system's"),
       "Schedules, and the times in messages, follow this IANA time zone, such as `Europe/Berlin`."},
      {"public_url", as::text(alerts.public_url, read_public_url).otherwise("from `listen`"),
       "Receivers reach this server here, so it starts every link."},
      {"link_life", as::duration(alerts.link_life, std::chrono::seconds(1), std::chrono::days(90)),
       "The links to a message's picture and clip open without a login for this long."},
      {"health_delay", as::duration(alerts.health_delay, std::chrono::seconds(1), std::chrono::hours(1)),
       "A failure is told of once it has lasted this long, and its end once it has stayed away as long."},
      {"push_hosts", as::words(alerts.push_hosts).otherwise("none"),
       "Beside the browsers' own push services, any account's devices may use these, each as `HOST` or `HOST:PORT`."},
  });
  return std::move(keys).then([&alerts, rules](const Field&) {
    for (const Field& field : std::exchange(*rules, {})) {
      AlertRule taken;
      declare_rule(taken, alerts).read(field);
      alerts.rules[field.name()] = taken;
    }
  });
}

const Value& alerts_description() {
  static const Value description = [] {
    Alerts alerts;
    return declare_alert_settings(alerts).read_by(nullptr);
  }();
  return description;
}

nlohmann::json spell_alerts(const Alerts& alerts) {
  Alerts copy = alerts;  // A declaration needs members that it could fill.
  nlohmann::json spelled = declare_alert_settings(copy).spelled();
  spelled["rules"] = spelled["webhooks"] = nlohmann::json::object();
  for (auto& [name, rule] : copy.rules) spelled["rules"][name] = declare_rule(rule, copy).spelled();
  for (auto& [name, webhook] : copy.webhooks) spelled["webhooks"][name] = declare_webhook(webhook).spelled();
  if (copy.mqtt) spelled["mqtt"] = declare_mqtt(*copy.mqtt).spelled();
  return spelled;
}

}  // namespace watchword::config
