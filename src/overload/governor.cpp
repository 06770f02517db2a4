#include "overload/governor.hpp"

#include "base/log.hpp"
#include "base/wait.hpp"
#include "overload/strain.hpp"
#include "sched/machine.hpp"
#include "sched/shares.hpp"

namespace watchword::overload {
namespace {

using sched::Seconds;
using Yield = sched::Shares::Yield;

constexpr std::chrono::milliseconds sharing_tick(50);
constexpr std::chrono::milliseconds resting_tick(250);  // Waking costs a twentieth of what a still camera does.
constexpr std::chrono::seconds verdict_interval(1);

/// Gives how much a running total has grown since the last call.
template <class Total>
struct Growth {
  Total operator()(Total total) { return total - std::exchange(last, total); }

  Total last{};
};

/// Holds one side's workers while the other is owed CPU time.
class Sharing {
 public:
  Sharing(camera::Fleet::Pools cameras, sched::Pool& speech, config::Shares shares)
      : cameras_(cameras), speech_(speech), shares_({shares.cameras, shares.speech}) {}
  ~Sharing() { apply({Yield::nothing, Yield::nothing}); }

  /// True if cameras are held.
  bool observe(Seconds elapsed) {
    // Sweeps are left out, since a slow model has one waiting at all times.
    const bool cameras_wait = cameras_.frames.load().queue_length + cameras_.regions.load().queue_length > 0;
    const Seconds cameras_got = cameras_cpu_(cameras_.frames.cpu_time() + cameras_.regions.cpu_time() +
                                             cameras_.sweeps.cpu_time() + cameras_.samples.cpu_time());
    // A worker that has a core to itself still gets a little less CPU time than it is busy.
    const sched::Load speech = speech_.load();
    const Seconds speech_busy = 0.9 * speech_busy_(speech.busy_time);
    const auto yields = shares_.observe(
        {{{cameras_got, cameras_wait ? Seconds::max() : cameras_got},
          {speech_cpu_(speech_.cpu_time()), speech.queue_length > 0 ? elapsed * speech.threads : speech_busy}}},
        elapsed);
    apply(yields);
    contested_ = speech_busy > Seconds() || speech.queue_length > 0 || yields[0] != yields[1];
    return yields[0] != Yield::nothing;
  }

  /// False while speech is idle and neither side is held.
  bool contested() const { return contested_; }

 private:
  void apply(std::array<Yield, 2> yields) {
    cameras_.sweeps.hold(yields[0] != Yield::nothing);
    cameras_.regions.hold(yields[0] != Yield::nothing);
    cameras_.frames.hold(yields[0] == Yield::everything);
    speech_.hold(yields[1] != Yield::nothing);
  }

  camera::Fleet::Pools cameras_;
  sched::Pool& speech_;
  sched::Shares shares_;
  Growth<Seconds> cameras_cpu_;
  Growth<Seconds> speech_cpu_;
  Growth<Seconds> speech_busy_;
  bool contested_ = false;
};

class LossMeter {
 public:
  double operator()(std::uint64_t offered, std::uint64_t lost) {
    constexpr std::uint64_t too_few_to_tell = 4;
    return static_cast<double>(lost_(lost)) / static_cast<double>(std::max(offered_(offered), too_few_to_tell));
  }

 private:
  Growth<std::uint64_t> offered_;
  Growth<std::uint64_t> lost_;
};

}  // namespace

Governor::Governor(camera::Fleet& fleet, speech::Service* speech, config::Shares shares)
    : fleet_(fleet), speech_(speech), shares_(shares), thread_(std::bind_front(&Governor::govern, this)) {}

Overload Governor::overload() const {
  const std::scoped_lock lock(mutex_);
  return overload_;
}

void Governor::govern(const std::stop_token& stop) {
  sched::named_thread("governor")();
  std::optional<Sharing> sharing;
  if (speech_ != nullptr) sharing.emplace(fleet_.pools(), speech_->workers(), shares_);
  sched::MachineSensor machine;
  sched::Ladder ladder(static_cast<int>(camera::Step::quiet_cameras));
  LossMeter frames;
  LossMeter searches;
  const camera::Pressure& pressure = fleet_.pressure();
  for (MonoTime last = mono_now();;) {
    double held = 0;
    for (const MonoTime due = last + verdict_interval; last < due;) {
      if (!sleep_until(last + (sharing && sharing->contested() ? sharing_tick : resting_tick), stop)) return;
      const MonoTime before = std::exchange(last, mono_now());
      const Seconds elapsed = last - before;
      if (sharing && sharing->observe(elapsed)) held += elapsed / verdict_interval;
    }
    const Assessment assessment =
        assess({machine.read().cpu, frames(pressure.frames, pressure.frames_lost),
                searches(pressure.searches, pressure.searches_lost), fleet_.snapshot()->cameras.empty() ? 0 : held});
    set_step(static_cast<camera::Step>(ladder.observe(assessment.pressure, last)), assessment.reason);
  }
}

void Governor::set_step(camera::Step step, const std::string& reason) {
  const camera::Step before = fleet_.pressure().step.exchange(step);
  if (step == before) return;
  if (speech_ != nullptr) speech_->give_up_low_priority(step >= camera::Step::low_priority_speech);
  const auto name = [](camera::Step named) { return camera::step_names.at(std::to_underlying(named)); };
  if (step > before) log::warning("overload: cutting back on {}, as {}", name(step), reason);
  if (step < before) log::info("overload: no longer cutting back on {}", name(before));
  const std::scoped_lock lock(mutex_);
  overload_.step = step;
  if (step > before || step == camera::Step::none) overload_.reason = reason;
}

}  // namespace watchword::overload
