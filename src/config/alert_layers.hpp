#pragma once

#include "config/layers.hpp"

/// The API's changes to `alerts`, over the file's. Each rule and each webhook is a key of its own, such as
/// "rules.night", so that an edit of one in the file leaves the changes to the others alone.
namespace watchword::config {

/// `written` is the key `alerts` before the environment was read.
Declared declare_alerts(const Alerts& alerts, const nlohmann::json& written);

/// Sets `layers.stated_alerts`. Changes that no longer hold are dropped, with a warning.
void settle_alerts(Layers& layers);

/// Makes "Gate" or "“porch”; yard" in a rule the names that the cameras have.
Alerts with_known_names(Alerts alerts, const std::vector<Camera>& cameras);

/// Takes a client's JSON merge patch. Throws a Refusal.
void change_alerts(Layers& layers, nlohmann::json patch);

}  // namespace watchword::config
