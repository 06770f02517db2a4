// A burst of more work than fits: what can be on time is done, and the rest is refused at once.

#include <atomic>
#include <iostream>
#include <sched/pool.hpp>
#include <thread>

using namespace std::chrono_literals;
namespace sched = watchword::sched;

int main() {
  std::atomic<int> done = 0;
  std::atomic<int> given_up = 0;
  sched::Pool pool({.rules = {.core_threads = 2, .max_threads = 8, .max_jobs = 100, .unit_guess = 20ms}});

  const auto count = [&](const sched::Answer<void>& answer) { ++(answer ? done : given_up); };
  for (int job = 0; job < 500; ++job) {
    pool.submit([] { std::this_thread::sleep_for(20ms); }, count, {.deadline = sched::Clock::now() + 500ms});
  }
  std::future<int> urgent = pool.submit([] { return 6 * 7; }, {.priority = sched::Priority::critical});
  std::cout << "the urgent job gave " << urgent.get() << '\n';

  pool.shut_down(sched::Pool::Shutdown::drain);
  std::cout << done << " done, " << given_up << " given up\n";
}
