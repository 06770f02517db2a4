#include "speech/service/context.hpp"

namespace watchword::speech {
namespace {

using namespace std::chrono_literals;

sched::Rules worker_rules(const ServiceParts& parts, int threads) {
  const config::Speech& settings = parts.settings;
  const int express = settings.short_first ? parts.express_threads : 0;
  return {.core_threads = threads + express,
          .max_threads = threads + express + parts.extra_threads,
          .max_jobs = std::numeric_limits<std::size_t>::max(),  // Admission bounds them, and their bytes.
          .max_wait = settings.max_wait,
          // A priority must outweigh a full queue.
          .ageing = std::min<Duration>(2 * settings.max_wait, 1h),
          .favour_cheap = settings.short_first ? 20.0 : 0,
          .express_threads = express,
          .cpu_bound = true,
          .unit_guess = 30ms};
}

}  // namespace

Context::Context(const ServiceParts& parts)
    : settings(parts.settings),
      threads(std::max(parts.threads, 1)),
      charge(parts.charge ? parts.charge : [](const std::string&, Duration) { return Result<>(); }),
      models(parts, health),
      workers({.rules = worker_rules(parts, threads),
               .reject = &sched::Overflow::discard_lower,
               .set_up = sched::named_thread("speech", settings.niceness),
               .name = "speech"}) {}

}  // namespace watchword::speech
