// Prints the nanoseconds that an empty job costs in a Pool and with oneTBB's enqueue: a line for each of 31 tries.
// One thread submits them all, and the time runs until the last has run.

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <iostream>
#include <latch>

#include "sched/pool.hpp"

namespace {

using namespace watchword::sched;

constexpr int jobs = 500'000;

template <class Submit>
double nanoseconds_each(const Submit& submit) {
  std::latch left(jobs);
  const auto start = Clock::now();
  for (int count = 0; count < jobs; ++count) submit([&left] { left.count_down(); });
  left.wait();
  return Seconds(Clock::now() - start).count() * 1e9 / jobs;
}

}  // namespace

int main() try {
  // oneTBB counts the submitter among its threads. Both get a worker for each core.
  const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, usable_cores() + 1);
  tbb::task_arena arena(usable_cores(), 0);
  Pool pool({.rules = {.max_jobs = jobs}});
  for (int attempt = 0; attempt < 31; ++attempt) {
    std::cout << nanoseconds_each([&](auto job) { pool.submit(job, [](const Answer<void>&) {}); }) << ' '
              << nanoseconds_each([&](auto job) { arena.enqueue(job); }) << '\n';
  }
} catch (const std::exception& exception) {
  std::cerr << exception.what() << '\n';
  return 1;
}
