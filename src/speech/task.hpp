#pragma once

#include <vector>

#include "sched/ledger.hpp"
#include "speech/door.hpp"
#include "speech/recognizer.hpp"
#include "speech/scheduler.hpp"
#include "speech/voice.hpp"

namespace watchword::speech {

class Task;

/// What the tasks share. One thread, the clerk, keeps all their state and makes all their callbacks, so none of that
/// needs a lock. Workers only compute, and the clerk never does, so a task can end while every worker is busy.
struct Office {
  Office(Settings given, int thread_count) : settings(std::move(given)), threads(thread_count) {}

  const Settings settings;
  const int threads;
  Door door{settings};
  sched::Ledger files;
  sched::Ledger finals;
  sched::Ledger partials;

  // The clerk sets the models once, before any turn.
  std::shared_ptr<const Recognizer> recognizer;
  std::shared_ptr<const VoiceModel> voice;
  std::vector<std::shared_ptr<Task>> tasks;  ///< In the order that they came.
  std::unique_ptr<Scheduler> scheduler;

  sched::Lane disk{"speech-disk", 1};
  sched::Lane clerk{"speech-clerk", 1};
};

/// A file's job or a live stream. It ends once, after the last of its steps. Calls are the clerk's unless they say
/// otherwise. An exception anywhere in it, or in its client's callbacks, fails this task alone.
class Task : public std::enable_shared_from_this<Task> {
 public:
  using Action = std::move_only_function<void()>;

  /// Runs on another thread, and gives what the clerk then does.
  using Work = std::move_only_function<Result<Action>()>;

  Task(Office& office, Door::Place place, Request request);
  virtual ~Task() = default;

  /// On any thread: has the clerk run `action`, even after the end.
  void post(Action action);

  /// On any thread.
  void cancel();

  virtual void start() = 0;
  void model_is_ready();

  /// Ends the task as soon as its steps have stopped. The first reason stands.
  void abort(Error why, sched::Outcome outcome = sched::Outcome::failed);

  /// Runs `action` now, and then asks for the next turn or ends the task.
  void act(Action action) noexcept;

 protected:
  /// Asks for the turns that are due, or calls complete(). Called after every action, once the model is ready.
  virtual void advance() = 0;

  /// The step for a turn that has come. May be empty.
  virtual Work begin(Scheduler::Kind kind) = 0;

  /// Settles the ledgers and tells the client. `failure` is empty after complete().
  virtual void conclude(std::optional<Error> failure, sched::Outcome outcome) = 0;

  void want_turn(Scheduler::Kind kind);
  void run_on_disk(Work work);
  void complete();

  /// Runs `action`, and aborts the task if it throws.
  void attempt(Action action) noexcept;

  bool ending() const { return outcome_.has_value(); }
  int steps_running() const { return steps_running_; }
  std::stop_token stop_token() const { return stop_.get_token(); }

  Office& office() const { return office_; }

  /// Its language becomes a code when the model is ready, or when it has been detected.
  Request& request() { return request_; }

 private:
  Scheduler::Step make_step(Work work);

  Office& office_;
  Door::Place place_;
  Request request_;
  std::stop_source stop_;
  std::optional<sched::Outcome> outcome_;
  std::optional<Error> failure_;
  int steps_running_ = 0;
  bool ready_ = false;
  bool concluded_ = false;
};

}  // namespace watchword::speech
