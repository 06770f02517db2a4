#pragma once

#include "base/problem.hpp"
#include "config/configuration.hpp"
#include "config/modes.hpp"
#include "events/grouping.hpp"

/// What modes mean. No threads and no I/O.
namespace watchword::review {

/// What a user chose last.
struct Selection {
  std::string mode = config::default_mode;
  UtcTime time;
  bool held = false;  ///< No schedule replaces it.
};

struct ModeInForce {
  std::string name;
  UtcTime since;
  bool scheduled = false;

  bool operator==(const ModeInForce&) const = default;
};

/// A schedule's window wins if it began after the choice. A chosen mode that has been removed gives the default.
ModeInForce mode_in_force(const config::Modes& modes, const std::string& time_zone, const Selection& chosen,
                          UtcTime now);

/// `visitor` is null for words and triggers.
bool is_alerting(const config::Mode& mode, const config::Configuration& configuration, const events::Event& event,
                 const events::Visitor* visitor);

/// Of the cameras, zones and labels that modes name in vain.
Problems mode_problems(const config::Configuration& configuration);

}  // namespace watchword::review
