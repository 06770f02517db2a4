#include "cluster/reporter.hpp"

#include "base/number.hpp"
#include "base/version.hpp"
#include "camera/condition.hpp"
#include "cluster/agent.hpp"

namespace watchword::cluster {
namespace {

void describe_speech_load(JsonObject& out, const NodeLoad::Speech& speech) {
  out.add("weight", speech.weight);
  out.add("queue_length", speech.pool.queue_length);
  out.add("predicted_wait_ms", rounded(speech.pool.predicted_wait.count() * 1000, 3));
}

}  // namespace

void describe_node_load(JsonObject& out, const NodeLoad& load) {
  out.add("version", version);
  out.add("cpu", rounded(load.cpu, 3));
  out.add("overload", choice(load.step, camera::step_names));
  out.add("recording_bytes", load.storage.recording_bytes);
  out.add("free_bytes", load.storage.free_bytes);
  out.add("speech", load.speech, describe_speech_load);
}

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
    if (snapshot->is_here(camera->id()))
      report.cameras[camera->id()] = to_json(camera::Condition::of(*camera), camera::describe_condition);
  }
  report.unfiled = sources_.archive.catalog().unlisted();
  // After a long outage there are many, and they get their rows within seconds.
  constexpr std::size_t most_unfiled = 4000;
  if (report.unfiled.size() > most_unfiled)
    report.unfiled.erase(report.unfiled.begin(), report.unfiled.end() - most_unfiled);

  NodeLoad load{cpu_use(), sources_.governor.overload().step, sources_.archive.storage().status()};
  if (sources_.speech != nullptr) load.speech = {speech_weight(sources_.speech), sources_.speech->workers().load()};
  report.load = to_json(load, describe_node_load);
  return report;
}

double Reporter::cpu_use() const {
  const std::scoped_lock lock(mutex_);
  const double seconds = std::chrono::duration<double>(mono_now() - sampled_).count();
  if (seconds < 2) return cpu_use_;
  const std::clock_t now = std::clock();
  sampled_ = mono_now();
  return cpu_use_ = static_cast<double>(now - std::exchange(cpu_time_, now)) / CLOCKS_PER_SEC / seconds / fixed_.cores;
}

}  // namespace watchword::cluster
