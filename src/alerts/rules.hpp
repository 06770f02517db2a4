#pragma once

#include <map>

#include "config/alert_settings.hpp"
#include "config/config.hpp"
#include "store/event.hpp"

/// Which events are alerts. No threads and no I/O; an event's own time is the clock.
namespace watchword::alerts {

/// The one that TZ names, or else the system's.
const std::chrono::time_zone& server_time_zone();

bool is_on_schedule(const config::AlertRule& rule, UtcTime time);
bool watches_camera(const config::AlertRule& rule, const std::string& camera);

/// Whatever the cool-down.
bool matches(const config::AlertRule& rule, const store::Event& event);

/// What the rule asks for that its cameras never report. Empty if there is nothing.
std::string find_problem(const config::AlertRule& rule, const std::vector<config::Camera>& cameras);

struct RuleRecord {
  std::uint64_t fired = 0;
  std::uint64_t suppressed = 0;  ///< By the cool-down.
  std::optional<UtcTime> last_fired;
};

/// Remembers when each rule fired for each camera. One caller at a time.
class Judge {
 public:
  /// The names of the rules that fire.
  std::vector<std::string> judge(const config::Alerts& alerts, const store::Event& event);

  /// Forgets the rules and cameras that have gone, which bounds it.
  void keep_only(const config::Alerts& alerts, const std::vector<config::Camera>& cameras);

  RuleRecord record(const std::string& rule) const;

 private:
  struct Memory {
    RuleRecord record;
    /// By camera, and by type for its coming and going: "online" must not hide "offline".
    std::map<std::pair<std::string, std::string>, UtcTime> fired;
  };

  std::map<std::string, Memory> rules_;
};

}  // namespace watchword::alerts
