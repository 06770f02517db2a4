#pragma once

#include <atomic>
#include <limits>

#include "base/problem.hpp"
#include "config/alert_settings.hpp"
#include "store/alert_table.hpp"

namespace watchword::alerts {

class Bridge;

/// Takes stored alerts to the broker, and removes each once the broker has acknowledged it. The first three calls are
/// for any thread and never wait; the rest are for the thread that publishes, and wait for the database.
class BrokerRelay {
 public:
  static constexpr int most_in_flight = 200;

  explicit BrokerRelay(store::Database& database) : table_(database) {}

  void note_added() { has_work_ = true; }

  /// While this is true, pass_on() wants calling now and then.
  bool has_work() const { return has_work_; }

  Problems problems() const;

  /// With no broker, what waits is given up. The cool-downs of rules that have gone are forgotten too.
  void configure(const config::Alerts& alerts);

  /// Publishes the alerts of the events up to this one.
  void pass_on(Bridge& bridge, std::int64_t last_event = std::numeric_limits<std::int64_t>::max());

  /// Removes what is acknowledged.
  void settle();

 private:
  void trim();

  store::AlertTable table_;
  std::atomic<bool> has_work_ = true;
  std::atomic<MonoTime> complain_until_;
  std::optional<bool> has_broker_;
  std::vector<std::string> rules_;
  MonoTime next_trim_;

  /// Each flag says that it is acknowledged. The publish queue shares it for as long as it has the message.
  std::map<std::int64_t, std::shared_ptr<std::atomic<bool>>> in_flight_;
};

}  // namespace watchword::alerts
