#include "cluster/reporter.hpp"

#include "base/number.hpp"
#include "base/version.hpp"
#include "cluster/agent.hpp"

namespace watchword::cluster {

void Reporter::set_pin(std::string pin) {
  const std::scoped_lock lock(mutex_);
  fixed_.pin = std::move(pin);
}

void Reporter::set_problems(Problems problems) {
  const std::scoped_lock lock(mutex_);
  fixed_.problems = std::move(problems);
}

Report Reporter::report() const {
  std::unique_lock lock(mutex_);
  Report report = fixed_;
  lock.unlock();
  const auto snapshot = sources_.fleet.snapshot();
  report.declared = snapshot->configuration.declared_fingerprint();
  for (const auto& camera : snapshot->cameras) {
    if (snapshot->is_here(camera->id())) report.cameras[camera->id()] = sources_.describe_camera(*camera);
  }
  report.unfiled = sources_.archive.catalog().unlisted();
  // After a long outage there are many, and they get their rows within seconds.
  constexpr std::size_t most_unfiled = 4000;
  if (report.unfiled.size() > most_unfiled)
    report.unfiled.erase(report.unfiled.begin(), report.unfiled.end() - most_unfiled);

  const archive::StorageStatus storage = sources_.archive.storage().status();
  report.load = {{"version", version},
                 {"cpu", rounded(cpu_use(), 3)},
                 {"overload", camera::step_names.at(std::to_underlying(sources_.governor.overload().step))},
                 {"recording_bytes", storage.recording_bytes},
                 {"free_bytes", storage.free_bytes},
                 {"speech", nullptr}};
  if (sources_.speech != nullptr) {
    const sched::Load load = sources_.speech->workers().load();
    report.load["speech"] = {{"weight", speech_weight(sources_.speech)},
                             {"queue_length", load.queue_length},
                             {"predicted_wait_ms", rounded(load.predicted_wait.count() * 1000, 3)}};
  }
  return report;
}

/// As a fraction of its cores.
double Reporter::cpu_use() const {
  const std::scoped_lock lock(mutex_);
  const double seconds = std::chrono::duration<double>(mono_now() - sampled_).count();
  if (seconds < 2) return cpu_use_;
  const std::clock_t now = std::clock();
  sampled_ = mono_now();
  return cpu_use_ = static_cast<double>(now - std::exchange(cpu_time_, now)) / CLOCKS_PER_SEC / seconds / fixed_.cores;
}

}  // namespace watchword::cluster
