// load_pool fifo|elastic|caller-runs|controller CPU_MS SLEEP_MS DEADLINE_MS < arrivals
//
// Offers a job at each time that it reads, in seconds, and prints what became of them as JSON. A latency counts from
// when the job was due, so a submitter that falls behind hides nothing.

#include <unistd.h>

#include <ctime>
#include <fstream>
#include <iostream>
#include <iterator>
#include <nlohmann/json.hpp>
#include <span>
#include <thread>

#include "sched/pool.hpp"

namespace {

using namespace watchword::sched;
using std::chrono::milliseconds;

constexpr std::size_t payload_bytes = std::size_t{96} << 10;  // As of 3 s of sound.

PoolOptions options_of(const std::string& kind) {
  if (kind == "fifo") return {.rules = {.max_jobs = std::numeric_limits<std::size_t>::max()}};
  return {.rules = {.max_threads = 16 * usable_cores(), .controller = kind == "controller"},
          .reject = kind == "caller-runs" ? RejectPolicy(&Overflow::run_here) : nullptr};
}

Seconds thread_cpu() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

void work(milliseconds cpu, milliseconds sleep) {
  for (const Seconds end = thread_cpu() + cpu; thread_cpu() < end;) {
  }
  std::this_thread::sleep_for(sleep);
}

double resident_mebibytes() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * getpagesize() / (1 << 20);
}

struct Fate {
  bool accepted = false;
  double latency = -1;  ///< Negative if it never ran.
};

nlohmann::json run(const std::string& kind, milliseconds cpu, milliseconds sleep, milliseconds deadline,
                   const std::vector<double>& arrivals) {
  std::vector<Fate> fates(arrivals.size());
  nlohmann::json samples;
  Pool pool(options_of(kind));
  const Clock::time_point start = Clock::now();
  std::jthread sampler([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(milliseconds(100))) {
      samples.push_back({Seconds(Clock::now() - start).count(), resident_mebibytes(), pool.load().threads});
    }
  });
  for (std::size_t index = 0; index < arrivals.size(); ++index) {
    const auto due = start + std::chrono::duration_cast<Clock::duration>(Seconds(arrivals[index]));
    std::this_thread::sleep_until(due);
    Fate& fate = fates[index];
    fate.accepted = pool.submit([cpu, sleep, payload = std::string(payload_bytes, 'x')] { work(cpu, sleep); },
                                [&fate, due](const Answer<void>& answer) {
                                  if (answer) fate.latency = Seconds(Clock::now() - due).count();
                                },
                                {.deadline = kind == "fifo" ? never : due + deadline, .bytes = payload_bytes});
  }
  std::this_thread::sleep_for(deadline);  // Nothing can be on time after this.
  sampler = {};
  pool.shut_down(Pool::Shutdown::discard);

  nlohmann::json report{{"samples", samples}};
  for (const Fate& fate : fates) report["fates"].push_back({fate.accepted, fate.latency});
  return report;
}

}  // namespace

int main(int count, char** words) try {
  const std::vector<std::string> given(words, words + count);
  const auto time = [&](int at) { return milliseconds(std::stoi(given.at(at))); };
  std::cout << run(given.at(1), time(2), time(3), time(4), {std::istream_iterator<double>(std::cin), {}}) << '\n';
} catch (const std::exception& exception) {
  std::cerr << exception.what() << '\n';
  return 1;
}
