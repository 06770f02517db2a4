#pragma once

#include <string>

#include "config/alert_settings.hpp"

namespace watchword::alerts {

/// Any name as one level of a topic. Different names stay different.
std::string topic_level(const std::string& name);

/// Where one node's messages go.
struct Topics {
  Topics(const config::Mqtt& settings, const std::string& node);

  std::string status() const { return base + "/status"; }
  std::string camera(const std::string& id) const { return base + "/cameras/" + topic_level(id); }
  /// A camera's, or with no id the server's.
  std::string root(const std::string& camera_id) const { return camera_id.empty() ? base : camera(camera_id); }
  std::string rule(const std::string& name) const { return base + "/rules/" + topic_level(name); }

  std::string base;
  std::string discovery;  ///< Home Assistant's prefix.
  std::string id;         ///< Of this node, for the broker and for Home Assistant.

  bool operator==(const Topics&) const = default;
};

}  // namespace watchword::alerts
