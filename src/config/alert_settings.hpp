#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/modes.hpp"
#include "events/grouping.hpp"

namespace watchword::config {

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
  std::string time_zone;  ///< An IANA name, or empty for the server's.
  Duration cooldown = std::chrono::seconds(30);
  std::optional<std::vector<std::string>> webhooks;  ///< Absent for all.
};

struct Webhook {
  std::string url;
  std::string secret;  ///< As it was typed.
  std::string key;     ///< The bytes that sign.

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
};

}  // namespace watchword::config
