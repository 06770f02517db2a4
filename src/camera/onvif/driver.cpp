#include "camera/onvif/driver.hpp"

#include "base/log.hpp"
#include "base/wait.hpp"
#include "sched/lane.hpp"

namespace watchword::onvif {
namespace {

using namespace std::chrono_literals;

constexpr auto poll_interval = 250ms;
constexpr auto retry_interval = 1000ms;
constexpr auto picture_delay = 1500ms;  // Pictures come later than the motor's reports, and the focus must settle.
constexpr auto pause_step = 30s;        // Renewed at each step, and longer than one takes.
constexpr auto stop_patience = 10s;
constexpr auto parting_limit = 1s;

std::unexpected<Error> shutting_down() { return fail(Fault::cancelled, "the server is stopping"); }

/// The camera answered, and did not obey.
bool is_refusal(const Error& error) {
  return error.fault == Fault::conflict || error.fault == Fault::not_found || is_wrong_login(error);
}

/// Some cameras obey only one axis of a command, so one that has nothing to do is left out.
Axes without_idle_axes(const Axes& wanted, const Axes& running) {
  Axes axes;
  if (wanted.turns() || running.turns()) axes = {wanted.pan.value_or(0), wanted.tilt.value_or(0)};
  if (wanted.zooms() || running.zooms()) axes.zoom = wanted.zoom.value_or(0);
  return axes;
}

}  // namespace

Driver::Driver(Link& link, AwayNotes& away) : link_(link), away_(away), thread_(std::bind_front(&Driver::run, this)) {}

void Driver::submit(Target target, Move move, Done done) {
  std::unique_lock lock(mutex_);
  if (closed_) {
    lock.unlock();
    ledger_.refuse();
    return done(shutting_down());
  }
  ledger_.accept();
  const auto replaced = std::exchange(waiting_, Order{std::move(target), std::move(move), std::move(done), mono_now()});
  poll_stop_.request_stop();
  wake_.notify_one();
  lock.unlock();
  if (!replaced) return;
  ledger_.drop(sched::Dropped::replaced);
  replaced->done(Delivery::replaced);
}

bool Driver::is_idle() const {
  const std::scoped_lock lock(mutex_);
  return !busy_ && !waiting_ && !moving_;
}

void Driver::run(const std::stop_token& stop) {
  sched::named_thread("ptz")();
  while (true) {
    std::unique_lock lock(mutex_);
    busy_ = false;
    wake_.wait_until(lock, stop, movement_ ? movement_->next_step : mono_now() + 1h,
                     [&] { return waiting_.has_value(); });
    if (stop.stop_requested()) break;
    auto order = std::exchange(waiting_, std::nullopt);
    std::stop_source poll_stop = poll_stop_ = {};
    busy_ = true;
    lock.unlock();

    if (order) carry_out(*order, stop);
    // Also after an order, so that a run of refused ones cannot put off a stop.
    if (!movement_ || mono_now() < movement_->next_step) continue;
    const std::stop_callback pass_on(stop, [&] { poll_stop.request_stop(); });
    follow(is_running() ? stop : poll_stop.get_token());
  }
  wind_up();
}

void Driver::carry_out(Order& order, const std::stop_token& stop) {
  const MonoTime began = mono_now();
  ledger_.start(began - order.asked);
  const Result<> started = start(order, stop);
  if (!started) link_.forget();
  ledger_.finish(started ? sched::Outcome::completed : sched::Outcome::failed, mono_now() - began);
  order.done(started.transform([] { return Delivery::sent; }));
}

Result<> Driver::start(Order& order, const std::stop_token& stop) {
  Move& move = order.move;
  const bool continuous = move.kind == Move::Kind::continuous;
  const bool from_here = continuous || move.kind == Move::Kind::relative;
  const bool nowhere = !move.axes.turns() && !move.axes.zooms();
  const bool stopping = move.kind == Move::Kind::stop || (nowhere && from_here);
  if (stopping && movement_) return halt(stop);

  const auto head = link_.head(order.target, stop);
  if (!head) return std::unexpected(head.error());
  if (stopping) return (*head)->halt(stop);
  if (auto possible = (*head)->check(move); !possible) return possible;
  // Any other move would leave running the axes that it does not name.
  if (is_running() && (!continuous || movement_->head != *head)) {
    if (auto halted = halt(stop); !halted) return halted;
  }
  if (mono_now() - order.asked > (continuous ? Duration(lease) : Duration(call_limit))) {
    return fail(Fault::expired, "the camera was too slow to be given the move in time; try again");
  }
  if (from_here) {
    move.axes = without_idle_axes(move.axes, is_running() ? movement_->velocity : Axes());
  }

  order.target.pause_analysis_until(mono_now() + pause_step);
  moving_ = true;
  Result<> started = (*head)->start(move, stop);
  if (!started && is_refusal(started.error())) {
    moving_ = movement_.has_value();
    if (!movement_) order.target.pause_analysis_until(mono_now());
    return started;
  }
  // A camera that did not answer may still have obeyed.
  movement_ = {.target = order.target, .head = *head, .velocity = move.axes, .lease_end = order.asked + lease};
  movement_->homeward = move.kind == Move::Kind::home && started.has_value();
  if (move.kind != Move::Kind::home) away_.note(order.target.camera, true);
  if (!continuous) movement_->arrival.emplace(mono_now(), false);
  movement_->next_step = is_running() ? movement_->lease_end : mono_now();
  return started;
}

Result<> Driver::halt(const std::stop_token& stop) {
  movement_->homeward = false;
  Result<> halted = movement_->head->halt(stop);
  if (halted) movement_->arrival.emplace(mono_now(), true);
  movement_->next_step = mono_now() + (halted ? 0s : retry_interval);
  return halted;
}

void Driver::follow(const std::stop_token& stop) {
  Movement& movement = *movement_;
  movement.target.pause_analysis_until(mono_now() + pause_step);
  if (is_running()) {
    const Result<> halted = halt(stop);
    if (halted || stop.stop_requested()) return;
    const bool hopeless = is_refusal(halted.error()) || mono_now() > movement.lease_end + stop_patience;
    if (!hopeless) return;
    log::warning("camera \"{}\" could not be told to stop moving: {}", movement.target.camera, halted.error().message);
    return end_movement();
  }
  const auto status = movement.head->status(stop);
  if (status) movement.arrival->take(*status, mono_now());
  // A camera that gives no status is not pestered for it.
  movement.next_step = mono_now() + (status ? poll_interval : retry_interval);
  if (!stop.stop_requested() && movement.arrival->has_arrived(mono_now())) end_movement();
}

void Driver::end_movement() {
  if (movement_->homeward) away_.note(movement_->target.camera, false);
  movement_->target.pause_analysis_until(mono_now() + picture_delay);
  movement_.reset();
  moving_ = false;
}

void Driver::wind_up() {
  std::unique_lock lock(mutex_);
  closed_ = true;
  const auto unsent = std::exchange(waiting_, std::nullopt);
  lock.unlock();
  if (unsent) {
    ledger_.drop(sched::Dropped::cancelled);
    unsent->done(shutting_down());
  }
  if (!is_running()) return;
  std::stop_source limit;
  const std::jthread timer([&](const std::stop_token& over) {
    sleep_until(mono_now() + parting_limit, over);
    limit.request_stop();
  });
  std::ignore = movement_->head->halt(limit.get_token());
}

}  // namespace watchword::onvif
