#pragma once

#include "access/caller.hpp"
#include "config/alert_settings.hpp"

namespace watchword::alerts {

// No webhook's name starts with a space, so these can stand beside them.
inline constexpr const char* broker_receiver = " broker";
inline constexpr const char* device_prefix = " device ";

/// A webhook, a device or the broker.
struct Receiver {
  std::string name;
  bool takes_updates = false;
  access::Rights rights;

  bool is_device() const { return name.starts_with(device_prefix); }

  /// A `camera` that is empty stands for the whole server.
  bool may_hear(const std::string& camera, bool of_health) const {
    return (!of_health || rights.is_admin()) && (camera.empty() ? rights.is_owner() : rights.sees(camera));
  }

  /// The rule with no name is the one that devices always have.
  bool is_served_by(const std::string& rule_name, const config::AlertRule& rule) const {
    if (is_device() || rule_name.empty()) return is_device() && rule.push;
    return name == broker_receiver || !rule.webhooks || std::ranges::contains(*rule.webhooks, name);
  }
};

}  // namespace watchword::alerts
