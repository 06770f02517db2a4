#include "store/event_writer.hpp"

#include <utility>

#include "base/log.hpp"
#include "base/wait.hpp"

namespace watchword::store {
namespace {

constexpr std::size_t largest_batch = 256;
constexpr std::chrono::milliseconds retry_pause(200);
constexpr std::chrono::seconds flush_patience(1);
constexpr std::chrono::seconds report_interval(10);

std::size_t text_bytes_of(const Event& event) {
  return event.camera.size() + event.type.size() + event.zone.size() + event.line.size() + event.direction.size() +
         event.text.size() + (event.track ? event.track->label.size() : 0);
}

}  // namespace

EventWriter::EventWriter(Database& database, std::function<void(const Event&)> on_stored)
    : database_(database), on_stored_(std::move(on_stored)), thread_([this](std::stop_token stop) { run(stop); }) {}

EventWriter::~EventWriter() { flush(); }

void EventWriter::submit(Event event) {
  std::string shed;  // Freed after the lock is released.
  const std::scoped_lock lock(mutex_);
  if (accepted_ - settled_ >= most_events || load_.text_bytes + text_bytes_of(event) > most_text_bytes) {
    ledger_.refuse();
    ++unreported_events_;
  } else {
    if (load_.thumbnail_bytes + event.thumbnail.size() > most_thumbnail_bytes) {
      shed.swap(event.thumbnail);
      ++unreported_thumbnails_;
    }
    load_.thumbnail_bytes += event.thumbnail.size();
    load_.text_bytes += text_bytes_of(event);
    queue_.push_back({std::move(event), mono_now(), !shed.empty()});
    ledger_.accept();
    ++accepted_;
  }
  changed_.notify_all();
}

void EventWriter::flush() {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, flush_patience, [this, target = accepted_] { return settled_ >= target; });
}

sched::LedgerSnapshot EventWriter::ledger() const { return ledger_.snapshot(); }

void EventWriter::run(std::stop_token stop) {
  while (!stop.stop_requested()) {
    if (auto batch = take_batch(stop); !batch.empty()) write(std::move(batch), stop);
    report_losses();
  }
  {
    const std::scoped_lock lock(mutex_);
    ledger_.drop(sched::Dropped::cancelled, queue_.size());
    unreported_events_ += queue_.size();
  }
  next_report_ = {};
  report_losses();
}

std::vector<EventWriter::Waiting> EventWriter::take_batch(std::stop_token stop) {
  std::vector<Waiting> batch;
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, stop, report_interval, [this] { return !queue_.empty(); });
  while (!queue_.empty() && batch.size() < largest_batch) {
    batch.push_back(std::move(queue_.front()));
    queue_.pop_front();
  }
  return batch;
}

void EventWriter::write(std::vector<Waiting> batch, std::stop_token stop) {
  const MonoTime started = mono_now();
  std::vector<Event> events;
  Load freed;
  for (Waiting& waiting : batch) {
    ledger_.start(started - waiting.since);
    freed.thumbnail_bytes += waiting.event.thumbnail.size();
    freed.text_bytes += text_bytes_of(waiting.event);
    events.push_back(std::move(waiting.event));
  }
  const sched::Outcome outcome = store(events, stop);
  const bool stored = outcome == sched::Outcome::completed;
  const auto ran = mono_now() - started;
  for (std::size_t index = 0; index < events.size(); ++index) {
    ledger_.finish(outcome, ran);
    if (!stored) continue;
    if (batch[index].lost_thumbnail) ledger_.mark_stale();
    std::string().swap(events[index].thumbnail);
    try {
      if (on_stored_) on_stored_(events[index]);
    } catch (const std::exception& error) {
      log::error("event {} is stored, but could not be announced: {}", events[index].id, error.what());
    }
  }

  const std::scoped_lock lock(mutex_);
  load_.thumbnail_bytes -= freed.thumbnail_bytes;
  load_.text_bytes -= freed.text_bytes;
  settled_ += events.size();
  if (!stored) unreported_events_ += events.size();
  changed_.notify_all();
}

sched::Outcome EventWriter::store(std::span<Event> events, std::stop_token stop) {
  for (bool first = true;; first = false) {
    const auto result = database_.add_events(events);
    if (result) {
      if (!first) log::info("events are being stored again");
      return sched::Outcome::completed;
    }
    if (result.error().fault != Fault::unavailable) {
      if (mono_now() >= next_report_) log::error("cannot store events: {}", result.error().message);
      return sched::Outcome::failed;
    }
    if (first) log::warning("events are waiting in memory: {}", result.error().message);
    report_losses();
    if (!sleep_until(mono_now() + retry_pause, stop)) return sched::Outcome::cancelled;
  }
}

/// Logging may block, so submit() leaves it to the writer's thread.
void EventWriter::report_losses() {
  if (mono_now() < next_report_) return;
  std::unique_lock lock(mutex_);
  const auto events = std::exchange(unreported_events_, 0);
  const auto thumbnails = std::exchange(unreported_thumbnails_, 0);
  lock.unlock();
  if (events == 0 && thumbnails == 0) return;
  log::error("lost {} events, and the thumbnails of {} more, because the database did not take them", events,
             thumbnails);
  next_report_ = mono_now() + report_interval;
}

}  // namespace watchword::store
