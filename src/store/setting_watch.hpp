#pragma once

#include <thread>

#include "base/wait.hpp"
#include "store/database.hpp"

namespace watchword::store {

/// Notices when any process changes a setting.
class SettingWatch {
 public:
  static constexpr std::chrono::milliseconds interval{250};

  /// `take_up` runs on the watch's thread: once at the start, after each change, and again for as long as it fails.
  SettingWatch(const Database& database, std::function<Result<>()> take_up)
      : thread_([&database, take_up = std::move(take_up)](const std::stop_token& stop) {
          pthread_setname_np(pthread_self(), "settings");
          std::optional<std::string> known;
          while (sleep_until(mono_now() + interval, stop)) {
            const auto revision = database.settings_revision();
            if (revision && *revision != known && take_up()) known = *revision;
          }
        }) {}

 private:
  std::jthread thread_;
};

}  // namespace watchword::store
