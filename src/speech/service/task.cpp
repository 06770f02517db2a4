#include "speech/service/task.hpp"

#include "base/log.hpp"
#include "speech/service/request.hpp"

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

Result<Task::Action> run_guarded(Task::Work work) try { return work ? work() : Task::Action(); } catch (...) {
  return std::unexpected(caught_error());
}

}  // namespace

Task::Task(Context& context, Admission::Permit permit, Request request)
    : context_(context), permit_(std::move(permit)), request_(std::move(request)) {}

void Task::post(Action action) {
  context_.coordinator.post(
      [self = shared_from_this(), action = std::move(action)]() mutable noexcept { self->act(std::move(action)); });
}

void Task::cancel() {
  post([this] { abort({Fault::cancelled, "the transcription was cancelled"}, sched::Outcome::cancelled); });
}

void Task::model_is_ready() {
  if (std::exchange(asked_for_models_, true)) return;
  const ModelCache::Needs needs{request_.model, request_.speakers.has_value()};
  if (auto models = context_.models.find(needs)) return take_models(std::move(*models));
  context_.models.load(needs, [weak = weak_from_this()](Result<Models> models) {
    if (const auto task = weak.lock())
      task->post([&self = *task, loaded = std::move(models)]() mutable { self.take_models(std::move(loaded)); });
  });
}

void Task::take_models(Result<Models> models) {
  if (ending()) return;
  if (!models) return abort(models.error());
  models_ = std::move(*models);
  if (!models_.recognizer) models_.recognizer = context_.recognizer;
  const Recognizer& recognizer = *models_.recognizer;
  auto warnings =
      resolve_languages(request_, recognizer.languages()).and_then([&] { return recognizer.check(request_); });
  if (!warnings) return abort(warnings.error());
  warnings_ = std::move(*warnings);
  ready_ = true;
}

double Task::units_of(Duration sound) const {
  return to_seconds(sound) * models_.recognizer->cost() / context_.recognizer->cost();
}

Result<> Task::charge(Duration sound) {
  if (sound == charged_) return {};
  return context_.charge(request_.urgency.token, sound - charged_).transform([&] { charged_ = sound; });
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
  if (!ending() || concluded_ || steps_running_ > 0 || !wanted_.empty()) return;
  concluded_ = true;
  permit_ = {};  // First, so that a client that is told can come straight back.
  attempt([this] { conclude(std::move(failure_), *outcome_); });
  models_ = {};
  std::erase(context_.tasks, self);
  context_.admission.end_task();
}

void Task::attempt(Action action) noexcept {
  try {
    if (action) action();
  } catch (...) {
    abort(caught_error());
  }
}

bool Task::want_turn(Turn kind, sched::JobOptions options) {
  if (!wanted_.insert(kind).second) return true;
  options.deadline = request_.urgency.deadline;
  options.stop = stop_token();
  options.owner = owner_of(request_.urgency);
  auto answer = [self = shared_from_this(), kind](sched::Answer<Result<Action>> next) mutable {
    Task& task = *self;
    task.context_.coordinator.post([self = std::move(self), kind, next = std::move(next)]() mutable noexcept {
      if (next) return self->end_step(std::move(*next));
      self->wanted_.erase(kind);
      self->act([&] { self->abort(explain(next.error())); });
    });
  };
  return context_.workers.submit([this, kind](std::stop_token overdue) noexcept { return take_turn(kind, overdue); },
                                 std::move(answer), std::move(options));
}

Result<Task::Action> Task::take_turn(Turn kind, const std::stop_token& overdue) {
  const std::stop_callback on_deadline(overdue, [this] { post([this] { abort(explain({sched::Cause::expired})); }); });
  std::promise<Work> promise;
  std::future<Work> begun = promise.get_future();
  context_.coordinator.post([this, kind, promise = std::move(promise)]() mutable noexcept {
    wanted_.erase(kind);
    ++steps_running_;
    Work work;
    if (!ending()) attempt([&] { work = begin(kind); });
    promise.set_value(std::move(work));
  });
  return run_guarded(begun.get());
}

void Task::run_on_disk(Work work) {
  ++steps_running_;
  context_.disk.post([task = shared_from_this(), work = std::move(work)]() mutable noexcept {
    sched::Executor& coordinator = task->context_.coordinator;
    Result<Action> found = run_guarded(std::move(work));
    coordinator.post(
        [self = std::move(task), next = std::move(found)]() mutable noexcept { self->end_step(std::move(next)); });
  });
}

void Task::end_step(Result<Action> next) {
  --steps_running_;
  if (!next) abort(next.error());
  act(ending() ? nullptr : std::move(*next));
}

}  // namespace watchword::speech
