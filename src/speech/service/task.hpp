#pragma once

#include <set>

#include "speech/service/context.hpp"

namespace watchword::speech {

/// A file's job or a live stream. It ends once, after the last of its steps. Calls are the coordinator's unless they
/// say otherwise. An exception anywhere in it, or in its client's callbacks, fails this task alone.
class Task : public std::enable_shared_from_this<Task> {
 public:
  using Action = std::move_only_function<void()>;

  /// Runs on another thread, and gives what the coordinator then does.
  using Work = std::move_only_function<Result<Action>()>;

  /// A task waits for at most one turn of each kind, which bounds the workers' queue.
  enum class Turn { file, live, partial };

  Task(Context& context, Admission::Permit permit, Request request);
  virtual ~Task() = default;

  /// On any thread: has the coordinator run `action`, even after the end.
  void post(Action action);

  /// On any thread.
  void cancel();

  virtual void start() = 0;

  /// The configured one. The task goes on once it has any other that it needs.
  void model_is_ready();

  /// Ends the task as soon as its steps have stopped. The first reason stands.
  void abort(Error why, sched::Outcome outcome = sched::Outcome::failed);

  /// Runs `action` now, and then asks for the next turn or ends the task.
  void act(Action action) noexcept;

 protected:
  /// Asks for the turns that are due, or calls complete(). Called after every action, once the model is ready.
  virtual void advance() = 0;

  /// The step for a turn that has come. May be empty.
  virtual Work begin(Turn kind) = 0;

  /// Settles the ledgers and tells the client. `failure` is empty after complete().
  virtual void conclude(std::optional<Error> failure, sched::Outcome outcome) = 0;

  /// False if it is refused, which ends the task. The task's deadline and stop are added to `options`.
  bool want_turn(Turn kind, sched::JobOptions options);
  void run_on_disk(Work work);
  void complete();

  /// Runs `action`, and aborts the task if it throws.
  void attempt(Action action) noexcept;

  bool ending() const { return outcome_.has_value(); }
  int steps_running() const { return steps_running_; }
  std::stop_token stop_token() const { return stop_.get_token(); }

  Context& context() const { return context_; }

  // From the first turn on these do not change, so steps may read them.
  const Request& request() const { return request_; }
  const Models& models() const { return models_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// This much sound as the workers' units.
  double units_of(Duration sound) const;

  /// Makes the sound that the task has counted against its token this much. Fails if the quota lacks that.
  Result<> charge(Duration sound);

 private:
  void take_models(Result<Models> models);

  /// On a worker. The step is made only now, so that it takes the newest input.
  Result<Action> take_turn(Turn kind, const std::stop_token& overdue);
  void end_step(Result<Action> next);

  Context& context_;
  Admission::Permit permit_;
  Request request_;
  Models models_;
  std::vector<std::string> warnings_;
  Duration charged_{};
  bool asked_for_models_ = false;
  std::stop_source stop_;
  std::optional<sched::Outcome> outcome_;
  std::optional<Error> failure_;
  std::set<Turn> wanted_;
  int steps_running_ = 0;
  bool ready_ = false;
  bool concluded_ = false;
};

}  // namespace watchword::speech
