#include "store/event_writer.hpp"

#include <random>
#include <utility>

#include "base/log.hpp"
#include "base/wait.hpp"
#include "store/spool.hpp"

namespace watchword::store {
namespace {

constexpr std::size_t largest_batch = 256;
constexpr std::chrono::milliseconds retry_pause(200);
constexpr std::chrono::seconds replay_pause(1);
constexpr std::chrono::seconds flush_patience(1);
constexpr std::chrono::seconds report_interval(10);

std::size_t text_bytes_of(const Event& event) {
  return event.camera.size() + event.type.size() + event.zone.size() + event.line.size() + event.direction.size() +
         event.text.size() + event.words.size() * sizeof(SpokenWord) + (event.track ? event.track->label.size() : 0);
}

/// Each run counts up from a place of its own, which keeps the index of uids cheap to add to.
std::int64_t random_uid() {
  std::random_device random;
  return std::uniform_int_distribution<std::int64_t>(1, std::int64_t{1} << 62)(random);
}

}  // namespace

EventWriter::EventWriter(Database& database, std::function<void(const Event&)> on_stored)
    : database_(database), on_stored_(std::move(on_stored)), last_uid_(random_uid()) {
  for (auto left = spooling() ? database_.spool()->size() : 0; left > 0; --left) spool_ledger_.accept();
  thread_ = std::jthread([this](std::stop_token stop) { run(stop); });
}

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
    event.uid = ++last_uid_;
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

std::optional<sched::LedgerSnapshot> EventWriter::spool_ledger() const {
  return database_.spool() == nullptr ? std::nullopt : std::optional(spool_ledger_.snapshot());
}

void EventWriter::run(std::stop_token stop) {
  pthread_setname_np(pthread_self(), "events");
  while (!stop.stop_requested()) {
    if (auto batch = take_batch(stop); !batch.empty()) write(std::move(batch), stop);
    replay();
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
  changed_.wait_until(lock, stop, spooling() ? next_replay_ : mono_now() + report_interval,
                      [this] { return !queue_.empty(); });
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
    if (stored && (batch[index].lost_thumbnail || events[index].superseded)) ledger_.mark_stale();
  }
  if (stored) announce(events);

  const std::scoped_lock lock(mutex_);
  load_.thumbnail_bytes -= freed.thumbnail_bytes;
  load_.text_bytes -= freed.text_bytes;
  settled_ += events.size();
  if (!stored) unreported_events_ += events.size();
  changed_.notify_all();
}

sched::Outcome EventWriter::store(std::span<Event> events, std::stop_token stop) {
  for (bool first = true;; first = false) {
    // While some are spooled, new ones line up behind them.
    const bool in_line = spooling();
    Result<> result = in_line ? fail(Fault::unavailable, "") : database_.add_events(events);
    if (!result && result.error().fault == Fault::unavailable && database_.spool() != nullptr) {
      if (!in_line) log::warning("events are spooled to disk: {}", result.error().message);
      result = database_.spool()->add(events).transform([&] {
        for (std::size_t count = 0; count < events.size(); ++count) spool_ledger_.accept();
      });
    }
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
    replay();
    if (!sleep_until(mono_now() + retry_pause, stop)) return sched::Outcome::cancelled;
  }
}

bool EventWriter::spooling() const { return database_.spool() != nullptr && database_.spool()->size() > 0; }

/// A crash between the two steps repeats a batch, and the uids make that harmless.
void EventWriter::replay() {
  const MonoTime started = mono_now();
  if (!spooling() || started < next_replay_) return;
  Spool& spool = *database_.spool();
  auto events = spool.oldest(largest_batch);
  if (!events && started >= next_report_) {
    log::error("cannot read the spooled events: {}", events.error().message);
    next_report_ = started + report_interval;
  }
  const Result<> stored = events ? database_.add_events(*events) : fail(Fault::unavailable, "");
  if ((!stored && stored.error().fault == Fault::unavailable) || !spool.remove_oldest(std::ssize(*events))) {
    next_replay_ = mono_now() + replay_pause;
    return;
  }
  for (const Event& event : *events) {
    spool_ledger_.start(std::clamp<UtcTime::duration>(utc_now() - event.time, {}, std::chrono::years(1)));
    spool_ledger_.finish(stored ? sched::Outcome::completed : sched::Outcome::failed, mono_now() - started);
    if (event.superseded) spool_ledger_.mark_stale();
  }
  if (!stored) return log::error("lost {} spooled events: {}", events->size(), stored.error().message);
  announce(*events);
  if (!spooling()) log::info("the spooled events are in the database");
}

void EventWriter::announce(std::span<Event> events) {
  for (Event& event : events) {
    if (event.id == 0) continue;  // It is spooled or superseded.
    std::string().swap(event.thumbnail);
    try {
      if (on_stored_) on_stored_(event);
    } catch (const std::exception& error) {
      log::error("event {} is stored, but could not be announced: {}", event.id, error.what());
    }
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
