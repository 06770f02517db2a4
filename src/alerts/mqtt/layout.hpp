#pragma once

#include "alerts/mqtt/controls.hpp"
#include "alerts/mqtt/tally.hpp"
#include "alerts/mqtt/topics.hpp"
#include "alerts/payload.hpp"

namespace watchword::alerts {

/// The topics that a configuration has at the broker, with what Home Assistant needs to find them.
struct Layout {
  /// A state that follows from a camera's events.
  struct Gauge {
    std::string topic;
    std::function<std::string(const Tally&)> read;
  };

  /// A command that changes no setting.
  struct Action {
    enum class Kind { mode, snooze, trigger } kind;
    std::string camera;  ///< Empty for all.
  };

  /// The configuration must have `alerts.mqtt`.
  Layout(const config::Configuration& configuration, const Sender& sender);

  Topics topics;
  std::set<std::string> retained;                    ///< Every topic that holds a state.
  std::map<std::string, std::string> fixed;          ///< The states that follow from the configuration alone.
  std::map<std::string, std::vector<Gauge>> gauges;  ///< By camera.
  std::map<std::string, Control> controls;           ///< By the topic of their commands.
  std::map<std::string, Action> actions;             ///< Likewise.
};

}  // namespace watchword::alerts
