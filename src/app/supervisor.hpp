#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <thread>

#include "base/error.hpp"
#include "base/problem.hpp"

namespace watchword::app {

/// Keeps a thread for each connection that the settings call for, and starts again what ends.
class Supervisor {
 public:
  struct Task {
    /// Runs until `stop`, and calls `works` once it does. It rests for an error's `retry_after`, or else briefly.
    std::function<Result<>(const std::stop_token& stop, const std::function<void()>& works)> run;

    /// Shown while it fails, with the cause after the message.
    Problem problem;
  };

  /// By a key that holds all of a task's settings, so that a change starts it anew.
  using Tasks = std::map<std::string, Task>;

  Supervisor(std::string name, std::function<Tasks()> wanted);

  /// Safe on any thread, and never waits.
  Problems problems() const;

 private:
  void follow(const std::stop_token& stop);
  void repeat(const std::stop_token& stop, const std::string& key, const Task& task);
  void report(const std::string& key, const Task& task, const Result<>& outcome);

  const std::string name_;
  const std::function<Tasks()> wanted_;
  mutable std::mutex mutex_;
  std::map<std::string, Problem> problems_;
  std::jthread thread_;
};

}  // namespace watchword::app
