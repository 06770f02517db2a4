#include "speech/engines/whisper/cores.hpp"

#include <algorithm>
#include <future>
#include <vector>

#include "sched/cpu_time.hpp"

namespace watchword::whisper {

Result<> Cores::share(int parts, const std::function<Result<>(int)>& part) {
  std::atomic<int> next = 0;
  const auto work = [&](bool is_helper) -> Result<> {
    while (!is_helper || busy_ <= count_) {
      const int taken = next++;
      if (taken >= parts) break;
      if (auto done = part(taken); !done) {
        next = parts;
        return done;
      }
    }
    return {};
  };
  std::atomic<double> helped = 0;
  std::vector<std::future<Result<>>> helpers(std::max(0, std::min(parts - 1, count_ - busy_)));
  for (auto& helper : helpers) {
    helper = std::async(std::launch::async, [&] {
      const Claim claim(*this);
      Result<> done = work(true);
      helped += sched::read_cpu_clock().count();
      return done;
    });
  }
  Result<> outcome = work(false);
  for (auto& helper : helpers) {
    if (auto done = helper.get(); !done) outcome = std::move(done);
  }
  sched::add_helper_time(sched::Seconds(helped.load()));
  return outcome;
}

}  // namespace watchword::whisper
