#pragma once

#include <atomic>
#include <vector>

#include "sched/lane.hpp"
#include "speech/door.hpp"
#include "speech/health.hpp"
#include "speech/recognizer.hpp"
#include "speech/voice.hpp"

namespace watchword::speech {

class Task;

/// What the tasks share. One thread, the clerk, keeps all their state and makes all their callbacks, so none of that
/// needs a lock. Workers only compute, and the clerk never does, so a task can end while every worker is busy.
struct Office {
  Office(Settings given, int thread_count, int express_threads);

  const Settings settings;
  const int threads;
  Door door{settings};
  Health health;
  sched::Ledger files;
  sched::Ledger finals;
  sched::Ledger partials;
  std::atomic<bool> low_priority_given_up = false;

  // The clerk sets the models once, before any turn.
  std::shared_ptr<const Recognizer> recognizer;
  std::shared_ptr<const VoiceModel> voice;
  std::vector<std::shared_ptr<Task>> tasks;  ///< In the order that they came.

  sched::Lane disk{"speech-disk", 1, 5};
  sched::Lane clerk{"speech-clerk", 1};
  sched::Pool workers;  ///< A unit is a second of sound.
};

}  // namespace watchword::speech
