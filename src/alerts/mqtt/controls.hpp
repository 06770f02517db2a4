#pragma once

#include <functional>

#include "config/configuration.hpp"

namespace watchword::alerts {

/// A setting that can be changed through the broker.
struct Control {
  using Change = std::function<Result<config::Configuration>(const config::Configuration&, const std::string& choice)>;

  std::string key;  ///< The last level of its topic.
  std::string title;
  std::string value;
  Change change;  ///< Takes one of `choices`.
  std::vector<std::string> choices{"ON", "OFF"};

  bool is_switch() const { return choices.front() == "ON"; }

  /// The choice that a command's payload means, in any case. A switch also takes true, false, 1 and 0.
  Result<std::string> read(std::string_view payload) const;
};

std::vector<Control> camera_controls(const config::Camera& camera);
Control rule_control(const std::string& name, bool enabled);

}  // namespace watchword::alerts
