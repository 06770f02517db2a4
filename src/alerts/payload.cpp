#include "alerts/payload.hpp"

#include "alerts/rules.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/url.hpp"
#include "base/words.hpp"
#include "events/describe.hpp"

namespace watchword::alerts {
namespace {

/// The time tells apart events that have one id, as they may after a backup is restored.
std::string alert_key(const std::string& rule, const events::Event& event) {
  return formatted("alert {} {} {}", event.id, to_epoch_ms(event.time), rule);
}

std::string quoted_words(const events::Visit& visit) {
  constexpr std::size_t most_characters = 300;
  std::string said(first_characters(visit.text, most_characters));
  if (said.size() < visit.text.size()) said += "…";
  for (const std::string& watchword : visit.watchwords) {
    if (!holds_phrase({watchword}, said)) said = watchword + (said.empty() ? "" : ". ") + said;
  }
  return said.empty() ? said : "“" + said + "”";
}

}  // namespace

Sender::Sender(const config::Configuration& configuration, const std::string& address, const Keys* signer)
    : node(configuration.server().node),
      url(configuration.alerts().public_url.empty() ? address : configuration.alerts().public_url),
      time_zone(configuration.alerts().time_zone),
      link_life(configuration.alerts().link_life),
      keys(signer) {
  if (url.ends_with('/')) url.pop_back();
}

std::string Sender::link_to(const std::string& path) const {
  return url + (keys == nullptr ? path : keys->sign(path, now + std::chrono::ceil<UtcTime::duration>(link_life)));
}

std::string Sender::clock_time(UtcTime time) const {
  const std::string local =
      format_rfc3339(UtcTime(config::time_zone_named(time_zone).to_local(time).time_since_epoch()));
  const bool is_late = now - time > events::Visit::longest;
  return (is_late ? local.substr(0, 10) + " " : "") + local.substr(11, 5);
}

std::vector<std::pair<std::string, const config::AlertRule*>> Situation::rules_for(const std::string& type,
                                                                                   const std::string& camera) const {
  static const config::AlertRule of_devices{.push = true};
  std::vector<std::pair<std::string, const config::AlertRule*>> found;
  for (const auto& [name, rule] : alerts().rules) {
    if (rule.enabled && std::ranges::contains(rule.types, type) && (camera.empty() || watches_camera(rule, camera)))
      found.emplace_back(name, &rule);
  }
  if (std::ranges::any_of(receivers, &Receiver::is_device)) found.emplace_back("", &of_devices);
  return found;
}

Json describe_event(const events::Event& event, const Sender& sender) {
  Json described = to_json(event, events::describe_event);
  described.erase("media_time");
  for (const char* link : {"clip", "thumbnail"}) {
    if (described.contains(link)) described[link] = sender.link_to(described[link].get<std::string>());
  }
  return described;
}

Json describe_visit(const events::Visit& visit, const Sender& sender) {
  constexpr std::size_t most_characters = 10'000;
  Json described = to_json(visit, events::describe_visit);
  described.erase("preview");
  described["text"] = first_characters(visit.text, most_characters);
  for (const char* link : {"clip", "picture"}) described[link] = sender.link_to(described[link].get<std::string>());
  return described;
}

Json begin_alert(const std::string& key, const std::string& rule, const Sender& sender) {
  return {{"id", "alert_" + sha256(key).substr(0, 32)}, {"rule", rule}, {"node", sender.node}};
}

Json describe_alert(const std::string& rule, const events::Event& event, const Sender& sender) {
  Json data = begin_alert(alert_key(rule, event), rule, sender);
  data["title"] = data["summary"] = summarise(event);
  data["text"] = "At " + sender.clock_time(event.time);
  data["link"] =
      formatted("{}/#/history/{}?at={}", sender.url, percent_encode(event.camera), format_rfc3339(event.time));
  data["event"] = describe_event(event, sender);
  return data;
}

Json describe_alert(const std::string& rule, const events::Visit& visit, const Sender& sender) {
  Json data = begin_alert(formatted("visit {} {}", visit.id, visit.camera), rule, sender);
  const std::string time = sender.clock_time(visit.start);
  std::string words = quoted_words(visit);
  if (!words.empty()) words.insert(0, ": ");
  data["summary"] = formatted("{}, {}, {}{}", visit.camera, time, summarise(visit), words);
  data["title"] = formatted("{}: {}", visit.camera, summarise(visit));
  data["text"] = formatted("At {}{}", time, words);
  data["link"] = formatted("{}/#/review?visit={}", sender.url, visit.id);
  data["visit"] = describe_visit(visit, sender);
  return data;
}

void address_to(const Receiver& receiver, const std::string& type, UtcTime time, Json data,
                store::WebhookMessage message, store::Alert& alert) {
  if (receiver.name == broker_receiver) {
    data["event_type"] = data["rule"];  // For Home Assistant's event entity.
    alert.broker_payload = json_text(data);
    return;
  }
  message.webhook = receiver.name;
  message.rule = data["rule"].get<std::string>();
  message.payload = store::webhook_payload(type, time, data);
  alert.messages.push_back(std::move(message));
}

std::vector<store::Alert> find_alerts(const Situation& situation, const events::Event& event) {
  const review::ModeState& state = *situation.state;
  std::vector<store::Alert> found;
  for (const auto& [name, rule] : situation.alerts().rules) {
    if (state.is_snoozed(event.camera) || !matches(rule, event, situation.alerts().time_zone) ||
        !mode_allows(rule, event.type, state.mode.name, state.settings()))
      continue;
    const config::Camera* camera = state.configuration.find_camera(event.camera);
    if (camera != nullptr && awaits_watchword(rule, event, camera->transcription.watchwords)) continue;
    // A camera's coming online must not hide its going offline.
    const std::string_view subject = event.subject() == events::Subject::connection ? name_of(event.type) : "";
    store::Alert& alert = found.emplace_back(name, std::string(subject), rule.cooldown);
    const Json data = describe_alert(name, event, situation.sender);
    for (const Receiver& receiver : situation.receivers) {
      if (receiver.is_served_by(name, rule) && receiver.may_hear(event.camera, false))
        address_to(receiver, "alert", event.time, data, {.key = alert_key(name, event), .event = event.id}, alert);
    }
  }
  return found;
}

}  // namespace watchword::alerts
