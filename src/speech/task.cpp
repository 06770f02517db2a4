#include "speech/task.hpp"

#include "base/log.hpp"
#include "speech/request.hpp"

namespace watchword::speech {
namespace {

/// For a catch block.
Error caught_error() {
  std::string what = "unknown exception";
  try {
    throw;
  } catch (const std::exception& exception) {
    what = exception.what();
  } catch (...) {  // NOLINT(bugprone-empty-catch): it has no text.
  }
  log::error("speech: {}", what);
  return {Fault::internal, "transcription failed: " + what};
}

}  // namespace

Task::Task(Office& office, Door::Place place, Request request)
    : office_(office), place_(std::move(place)), request_(std::move(request)) {}

void Task::post(Action action) {
  office_.clerk.post([self = shared_from_this(), action = std::move(action)]() mutable noexcept {
    self->act(std::move(action));
    self->office_.scheduler->dispatch();
  });
}

void Task::cancel() {
  post([this] { abort({Fault::cancelled, "the transcription was cancelled"}, sched::Outcome::cancelled); });
}

void Task::model_is_ready() {
  auto code = language_code(request_.language, office_.recognizer->languages());
  if (!code) return abort(code.error());
  request_.language = std::move(*code);
  ready_ = true;
}

void Task::abort(Error why, sched::Outcome outcome) {
  if (ending()) return;
  failure_ = std::move(why);
  outcome_ = outcome;
  stop_.request_stop();
}

void Task::complete() {
  outcome_ = sched::Outcome::completed;
  stop_.request_stop();
}

void Task::act(Action action) noexcept {
  const auto self = shared_from_this();
  attempt(std::move(action));
  if (ready_ && !ending()) attempt([this] { advance(); });
  if (!ending() || concluded_) return;
  office_.scheduler->withdraw(this);
  if (steps_running_ > 0) return;
  concluded_ = true;
  place_ = {};  // First, so that a client that is told can come straight back.
  attempt([this] { conclude(std::move(failure_), *outcome_); });
  std::erase(office_.tasks, self);
  office_.door.end_task();
}

void Task::attempt(Action action) noexcept {
  try {
    if (action) action();
  } catch (...) {
    abort(caught_error());
  }
}

void Task::want_turn(Scheduler::Kind kind) {
  office_.scheduler->enqueue(this, kind, [this, kind]() noexcept {
    Work work;
    attempt([&] { work = begin(kind); });
    return make_step(std::move(work));
  });
}

void Task::run_on_disk(Work work) {
  office_.disk.post([&office = office_, step = make_step(std::move(work))]() mutable noexcept {
    office.clerk.post([&office, then = step()]() mutable noexcept {
      then();
      office.scheduler->dispatch();
    });
  });
}

Scheduler::Step Task::make_step(Work work) {
  ++steps_running_;
  return [self = shared_from_this(), work = std::move(work)]() mutable noexcept -> sched::Executor::Turn {
    Result<Action> next;
    try {
      if (work) next = std::exchange(work, nullptr)();
    } catch (...) {
      next = std::unexpected(caught_error());
    }
    return [task = std::move(self), next = std::move(next)]() mutable noexcept {
      --task->steps_running_;
      if (!next) task->abort(next.error());
      task->act(task->ending() ? nullptr : std::move(*next));
    };
  };
}

}  // namespace watchword::speech
