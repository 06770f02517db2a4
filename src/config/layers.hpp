#pragma once

#include <map>
#include <string>
#include <vector>

#include "config/alert_settings.hpp"
#include "config/changes.hpp"
#include "config/config.hpp"
#include "config/node.hpp"
#include "config/outline.hpp"

namespace watchword::config {

/// The layers of a configuration, and what they come to.
struct Layers {
  /// Works out the settings in force. Changes that no longer hold are dropped, with a warning. Throws a Refusal.
  void settle();

  const Declared* find_declared(const std::string& id) const;

  /// Adds a warning, unless it is there.
  void warn(std::string warning);

  Server server;
  std::map<std::string, std::string> fixed_settings;  ///< A fingerprint of each key that needs a restart.
  Outline outline;
  Declared declared_detector;
  std::vector<Declared> declared_cameras;
  Declared declared_alerts;
  Changes changes;
  std::vector<std::string> warnings;

  // settle() sets these.
  nlohmann::json detector = nlohmann::json::object();
  Analysis default_analysis;
  std::vector<Camera> cameras;
  std::map<std::string, nlohmann::json> documents;  ///< Each camera's own settings, by id.
  Alerts stated_alerts;
  Alerts alerts;  ///< The same, with the rules' names as the cameras spell them.
};

/// The masks, limits and rolls that saved changes give each camera, with no file below them. Empty for damaged text.
std::map<std::string, Camera> saved_footage_settings(std::string_view saved);

}  // namespace watchword::config
