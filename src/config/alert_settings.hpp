#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/modes.hpp"
#include "events/grouping.hpp"

namespace watchword::config {

/// What a rule's `types` may name beside the types of events.
inline const std::string visit_type = "visit";
inline const std::string health_type = "health";

/// An empty list matches anything.
struct AlertRule {
  bool enabled = true;
  std::vector<std::string> cameras;
  std::vector<std::string> types;
  std::vector<std::string> labels;
  std::vector<std::string> zones;
  std::vector<std::string> lines;
  std::vector<std::string> phrases;
  std::vector<TimeWindow> schedule;
  std::string time_zone;  ///< An IANA name, or empty for that of all alerts.
  Duration cooldown = std::chrono::seconds(30);
  std::optional<std::vector<std::string>> webhooks;  ///< Absent for all.
  std::vector<std::string> modes;
  bool push = false;
};

enum class Preset { plain, ntfy, telegram, discord, slack };

struct Webhook {
  std::string url;
  std::string secret;  ///< As it was typed.
  std::string key;     ///< The bytes that sign.
  Preset preset = Preset::plain;
  std::string token;
  std::string chat;
  std::map<std::string, std::string> headers;
  std::string body;             ///< A template.
  std::optional<bool> updates;  ///< Absent for what suits the preset.

  bool operator==(const Webhook&) const = default;
};

struct Mqtt {
  bool tls = false;
  std::string host;  ///< An IPv6 address has no brackets.
  std::uint16_t port = 0;
  std::string username;
  std::string password;
  std::string prefix = "watchword";
  bool switches = false;  ///< Whether the broker's clients may change settings.
  bool discovery = true;
  std::string discovery_prefix = "homeassistant";

  std::string url() const;
  bool operator==(const Mqtt&) const = default;
};

struct Alerts {
  std::map<std::string, AlertRule> rules;
  std::map<std::string, Webhook> webhooks;
  std::optional<Mqtt> mqtt;
  Modes modes;  ///< Those that are stated.
  events::VisitLimits visits;
  std::string time_zone;   ///< Of the schedules: an IANA name, or empty for the server's.
  std::string public_url;  ///< With no "/" at its end.
  Duration link_life = std::chrono::days(7);
  Duration health_delay = std::chrono::seconds(30);
  std::vector<std::string> push_hosts;
};

}  // namespace watchword::config
