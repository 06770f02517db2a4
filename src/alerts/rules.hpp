#pragma once

#include <functional>

#include "config/alert_settings.hpp"
#include "config/config.hpp"
#include "events/event.hpp"

/// Which events are alerts. No threads and no I/O; an event's own time is the clock.
namespace watchword::alerts {

bool is_on_schedule(const config::AlertRule& rule, UtcTime time);
bool watches_camera(const config::AlertRule& rule, const std::string& camera);

/// Whatever the cool-down.
bool matches(const config::AlertRule& rule, const events::Event& event);

/// The labels that a model can give. Empty while it is not loaded.
using ModelLabels = std::function<std::vector<std::string>(const std::string& model)>;

/// What the rule asks for that its cameras never report. Empty if there is nothing.
std::string find_problem(const config::AlertRule& rule, const std::vector<config::Camera>& cameras,
                         const ModelLabels& model_labels = {});

}  // namespace watchword::alerts
