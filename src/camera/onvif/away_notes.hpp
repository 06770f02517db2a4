#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <thread>

#include "base/error.hpp"

namespace watchword::onvif {

/// Saves whether each camera is away from home, on a thread of its own, so that a slow database holds up no move and no
/// stop. Holds the latest note of each camera, and tries again while it cannot be saved. Safe on any thread.
class AwayNotes {
 public:
  using Save = std::function<Result<>(const std::string& camera, bool away)>;

  explicit AwayNotes(Save save);

  /// Never waits.
  void note(const std::string& camera, bool away);

 private:
  void run(const std::stop_token& stop);

  const Save save_;
  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::map<std::string, bool> waiting_;
  std::jthread thread_;
};

}  // namespace watchword::onvif
