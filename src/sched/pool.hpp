#pragma once

#include <future>
#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "sched/load.hpp"
#include "sched/overflow.hpp"
#include "sched/queue.hpp"
#include "sched/rules.hpp"

namespace watchword::sched {

struct PoolOptions {
  Rules rules;
  RejectPolicy reject;

  /// On each worker, before its first job and after its last.
  std::function<void()> set_up;
  std::function<void()> tear_down;

  /// Hears of an exception that has nowhere else to go: from a callback, a policy or the two above.
  std::function<void(std::exception_ptr)> report;

  /// A pool with a name is among the named_loads().
  std::string name;
};

struct NamedLoad {
  Load load;
  Seconds cpu_time{};
};

/// Of every pool in this process that has a name. Of two with the same one, the older is given.
std::map<std::string, NamedLoad> named_loads();

/// Work takes either nothing or a std::stop_token.
template <class Work>
using ValueOf = std::conditional_t<std::is_invocable_v<Work&, std::stop_token>,
                                   std::invoke_result<Work&, std::stop_token>, std::invoke_result<Work&>>::type;

/// Runs jobs on an elastic set of threads, from a bounded queue. Every job gets exactly one answer. Safe on any
/// thread, but a job or callback must not wait for its own pool to be idle or to shut down.
class Pool {
 public:
  enum class Shutdown {
    drain,    ///< The jobs that wait still run.
    discard,  ///< They are cancelled, and those that run are asked to stop.
  };

  /// Starts the core threads. Throws std::invalid_argument for rules that contradict each other.
  explicit Pool(PoolOptions options = {});
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  /// Discards.
  ~Pool();

  /// Calls `done` with an Answer: on the worker, or for a job that never runs on whichever thread finds that out,
  /// which may be this one. Never under the pool's lock. False for a refusal, which `done` hears of too.
  template <class Work, class Done>
    requires std::is_invocable_v<Done&, Answer<ValueOf<Work>>>
  bool submit(Work work, Done done, JobOptions options = {}) {
    using Value = ValueOf<Work>;
    return offer(std::move(options), std::is_invocable_v<Work&, std::stop_token>,
                 [this, work = std::move(work), done = std::move(done)](const Failure* failure,
                                                                        std::stop_token stop) mutable noexcept {
                   Answer<Value> answer = failure ? Answer<Value>(std::unexpect, *failure) : run<Value>(work, stop);
                   Job::Ending ending = stop.stop_requested() ? Job::Ending::stopped : Job::Ending::whole;
                   if (!answer) ending = Job::Ending::failed;
                   try {
                     done(std::move(answer));
                   } catch (...) {
                     report_exception();
                   }
                   return ending;
                 });
  }

  /// The future throws what the job threw, or a JobError if it never ran.
  template <class Work>
  [[nodiscard]] std::future<ValueOf<Work>> submit(Work work, JobOptions options = {}) {
    using Value = ValueOf<Work>;
    std::promise<Value> promise;
    auto future = promise.get_future();
    auto keep = [promise = std::move(promise)](Answer<Value> answer) mutable {
      if (!answer) {
        const Failure& failure = answer.error();
        promise.set_exception(failure.exception ? failure.exception : std::make_exception_ptr(JobError(failure)));
      } else if constexpr (std::is_void_v<Value>) {
        promise.set_value();
      } else {
        promise.set_value(std::move(*answer));
      }
    };
    submit(std::move(work), std::move(keep), std::move(options));
    return future;
  }

  /// Why such a job would be refused now. It lets a server refuse a request before reading it.
  std::optional<Failure> forecast(const JobOptions& options, Eviction eviction = Eviction::none) const;

  /// The time of one job of that size: its CPU time, with Rules::cpu_bound.
  Seconds predict(double units) const;

  Sizing sizing() const;

  /// Threads past the new limit retire after their jobs, and jobs that wait stay. Throws as the constructor does.
  void resize(const Sizing& sizing);
  void set_reject(RejectPolicy reject);

  /// While it is held, no job starts.
  void hold(bool held);

  /// Returns at a moment when every job has had its answer.
  void wait_for_idle();

  /// Refuses all further jobs, and returns once each has had its answer and every thread is joined.
  void shut_down(Shutdown how);

  Load load() const;

  /// Of all its threads, so far.
  Seconds cpu_time() const;

 private:
  class State;

  template <class Value, class Work>
  static Answer<Value> run(Work& work, std::stop_token stop) try {
    const auto call = [&]() -> Value {
      if constexpr (std::is_invocable_v<Work&, std::stop_token>) {
        return work(std::move(stop));
      } else {
        return work();
      }
    };
    if constexpr (std::is_void_v<Value>) {
      call();
      return {};
    } else {
      return Answer<Value>(std::in_place, call());
    }
  } catch (...) {
    return Answer<Value>(std::unexpect, Failure{Cause::exception, {}, std::current_exception()});
  }

  bool offer(JobOptions options, bool takes_token, Job::Body body);
  void report_exception() const noexcept;

  std::unique_ptr<State> state_;
};

}  // namespace watchword::sched
