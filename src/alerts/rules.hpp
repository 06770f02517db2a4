#pragma once

#include <functional>

#include "config/alert_settings.hpp"
#include "config/config.hpp"
#include "events/event.hpp"

/// Which raw events are alerts. No threads and no I/O; an event's own time is the clock.
namespace watchword::alerts {

/// `time_zone` is for a rule that has none.
bool is_on_schedule(const config::AlertRule& rule, UtcTime time, const std::string& time_zone = {});
bool watches_camera(const config::AlertRule& rule, const std::string& camera);

bool has_label(const std::vector<std::string>& labels, const std::string& label);
bool holds_phrase(const std::vector<std::string>& phrases, const std::string& text);

/// Whatever the cool-down and the mode.
bool matches(const config::AlertRule& rule, const events::Event& event, const std::string& time_zone = {});

/// Whether speech passes the rule only by phrases that it will hear again as watchwords.
bool awaits_watchword(const config::AlertRule& rule, const events::Event& event,
                      const std::vector<std::string>& watchwords);

/// Whether a mode lets the rule tell of this subject.
bool mode_allows(const config::AlertRule& rule, events::Type type, const std::string& name, const config::Mode& mode);

/// The labels that a model can give. Empty while it is not loaded.
using ModelLabels = std::function<std::vector<std::string>(const std::string& model)>;

/// What the rule asks for that its cameras never report. Empty if there is nothing.
std::string find_problem(const config::AlertRule& rule, const std::vector<config::Camera>& cameras,
                         const ModelLabels& model_labels = {});

}  // namespace watchword::alerts
