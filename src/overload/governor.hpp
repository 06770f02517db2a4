#pragma once

#include <thread>

#include "camera/fleet.hpp"
#include "speech/service/service.hpp"

namespace watchword::overload {

struct Overload {
  camera::Step step = camera::Step::none;
  std::string reason;  ///< For the last step up. Empty at `none`.
};

/// Keeps cameras and speech to their shares of the cores, and chooses what is given up under pressure. It works on a
/// thread of its own until it is destroyed. Safe on any thread.
class Governor {
 public:
  /// `speech` is null when it is turned off.
  Governor(camera::Fleet& fleet, speech::Service* speech, config::Shares shares);

  Overload overload() const;

  /// Lets all work run again, and returns once it does.
  void stop() { thread_ = {}; }

 private:
  void govern(const std::stop_token& stop);
  void set_step(camera::Step step, const std::string& reason);

  camera::Fleet& fleet_;
  speech::Service* const speech_;
  const config::Shares shares_;
  mutable std::mutex mutex_;
  Overload overload_;
  std::jthread thread_;
};

}  // namespace watchword::overload
