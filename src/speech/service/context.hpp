#pragma once

#include <atomic>
#include <vector>

#include "sched/lane.hpp"
#include "speech/recognizer.hpp"
#include "speech/service/admission.hpp"
#include "speech/service/health.hpp"
#include "speech/service/model_cache.hpp"
#include "speech/service/voice.hpp"

namespace watchword::speech {

class Task;

/// What the tasks share. One thread, the coordinator, keeps all their state and makes all their callbacks, so none of
/// that needs a lock. Workers only compute, and the coordinator never does, so a task can end while every worker is
/// busy.
struct Context {
  explicit Context(const ServiceParts& parts);

  const config::Speech settings;
  const int threads;
  const ChargeQuota charge;
  Admission admission{settings};
  Health health;
  sched::Ledger files;
  sched::Ledger finals;
  sched::Ledger partials;
  std::atomic<bool> low_priority_given_up = false;

  // The coordinator sets the models once, before any turn.
  std::shared_ptr<const Recognizer> recognizer;
  std::shared_ptr<const VoiceModel> voice;
  std::vector<std::shared_ptr<Task>> tasks;  ///< In the order that they came.

  sched::Lane disk{"speech-disk", 1, 5};
  sched::Lane coordinator{"speech-state", 1};
  ModelCache models;
  sched::Pool workers;  ///< A unit is a second of sound for the configured model.
};

}  // namespace watchword::speech
