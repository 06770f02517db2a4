#include "app/supervisor.hpp"

#include <ranges>

#include "base/url.hpp"
#include "base/wait.hpp"
#include "sched/lane.hpp"

namespace watchword::app {

Supervisor::Supervisor(std::string name, std::function<Tasks()> wanted)
    : name_(std::move(name)), wanted_(std::move(wanted)), thread_(std::bind_front(&Supervisor::follow, this)) {}

Problems Supervisor::problems() const {
  const std::scoped_lock lock(mutex_);
  return problems_ | std::views::values | std::ranges::to<Problems>();
}

void Supervisor::follow(const std::stop_token& stop) {
  sched::named_thread(name_)();
  std::map<std::string, std::jthread> running;
  while (sleep_until(mono_now() + std::chrono::milliseconds(500), stop)) {
    const Tasks tasks = wanted_();
    for (auto& [key, thread] : running) {
      if (!tasks.contains(key)) thread.request_stop();
    }
    std::erase_if(running, [&](const auto& entry) { return !tasks.contains(entry.first); });
    for (const auto& [key, task] : tasks)
      running.try_emplace(key, std::bind_front(&Supervisor::repeat, this), key, task);
  }
  for (std::jthread& thread : running | std::views::values) thread.request_stop();
}

void Supervisor::repeat(const std::stop_token& stop, const std::string& key, const Task& task) {
  using namespace std::chrono_literals;
  const auto works = [&] { report(key, task, {}); };
  for (std::chrono::seconds pause = 0s; sleep_until(mono_now() + pause, stop);) {
    Result<> outcome;
    try {
      outcome = task.run(stop, works);
    } catch (const std::exception& exception) {
      outcome = fail(Fault::internal, "{}", exception.what());
    }
    if (!stop.stop_requested()) report(key, task, outcome);
    pause = outcome ? 1s : std::max(outcome.error().retry_after, std::clamp(2 * pause, 1s, 10s));
  }
  report(key, task, {});
}

void Supervisor::report(const std::string& key, const Task& task, const Result<>& outcome) {
  const std::scoped_lock lock(mutex_);
  problems_.erase(key);
  if (outcome) return;
  Problem& problem = problems_[key] = task.problem;
  problem.message += formatted(": {}.", hide_passwords(outcome.error().message));
}

}  // namespace watchword::app
