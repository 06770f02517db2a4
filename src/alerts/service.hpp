#pragma once

#include "camera/fleet.hpp"
#include "store/database.hpp"

namespace watchword::alerts {

/// Tells other systems what the cameras report.
class Service {
 public:
  explicit Service(store::Database& /*database*/) {}

  /// `fleet` must live until stop().
  void start(camera::Fleet& /*fleet*/) {}
  void stop() {}

  // These come from any thread, also before start() and after stop(), and never wait.
  void take_stored(const store::Event& /*event*/) {}
  void take_observation(const std::string& /*camera*/, const camera::Observation& /*observation*/) {}
  /// A setting, or a camera's state, has changed.
  void take_change() {}

  std::vector<camera::StageStats> stages() const { return {}; }
};

}  // namespace watchword::alerts
