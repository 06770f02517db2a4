#include "store/event_writer.hpp"

#include <random>
#include <utility>

#include "base/log.hpp"
#include "base/wait.hpp"
#include "events/crops.hpp"
#include "sched/lane.hpp"
#include "store/event_table.hpp"
#include "store/spool.hpp"

namespace watchword::store {
namespace {

constexpr int largest_batch = 256;
constexpr std::chrono::milliseconds retry_pause(500);
constexpr std::chrono::seconds report_interval(10);

/// An event goes to the spool when it has waited this long, or sooner if this share of the memory is taken.
constexpr std::chrono::seconds longest_wait_in_memory(1);
constexpr std::size_t crowded_share = 8;

/// Each round of sightings is a write to the disk, and a crash loses the time since the last.
constexpr std::chrono::seconds sighting_interval(1);
constexpr std::chrono::seconds ending_interval(2);

/// A flush lets the database try for the first of these, and gives up on a disk that does nothing for the second.
constexpr std::chrono::milliseconds flush_head_start(300);
constexpr std::chrono::seconds flush_patience(10);

constexpr std::chrono::seconds noticeable_delay(10);
constexpr std::chrono::minutes loss_shown_for(10);

std::size_t bytes_in_memory(const events::Event& event) {
  const std::size_t path = event.summary ? event.summary->path.size() * sizeof(events::PathPoint) : 0;
  return sizeof(Entry) + path + event.camera.size() + event.zone.size() + event.line.size() + event.text.size() +
         event.words.size() * sizeof(events::SpokenWord) + (event.track ? event.track->label.size() : 0);
}

std::size_t picture_bytes(const events::Event& event) {
  return event.thumbnail.size() + (event.portrait ? event.portrait->jpeg.size() : 0);
}

/// Crops take memory as pictures do, but never the disk.
std::size_t pixel_bytes(const events::Event& event) {
  return picture_bytes(event) + (event.crops ? event.crops->items.size() * sizeof(events::Crop) : 0);
}

/// Each run counts up from a place of its own, which keeps the index of uids cheap to add to.
std::int64_t random_uid() {
  std::random_device random;
  return std::uniform_int_distribution<std::int64_t>(1, std::int64_t{1} << 62)(random);
}

}  // namespace

EventWriter::EventWriter(Database& database, std::function<void(const Entry&)> on_stored, HasRoom has_room,
                         CommitPolicy policy)
    : database_(database),
      spool_(*database.spool()),
      on_stored_(std::move(on_stored)),
      has_room_(std::move(has_room)),
      policy_(std::move(policy)),
      first_uid_(random_uid()),
      spooled_since_(spool_.empty() ? std::nullopt : std::optional(mono_now())),
      writing_thread_(std::bind_front(&EventWriter::write_until, this)),
      spilling_thread_(std::bind_front(&EventWriter::spill_until, this)) {}

EventWriter::~EventWriter() {
  flush();
  spilling_thread_ = {};
  writing_thread_ = {};
  const auto left = static_cast<std::uint64_t>(
      std::ranges::count_if(queue_, [](const Waiting& waiting) { return !waiting.event.is_sighting; }));
  ledger_.drop(sched::Dropped::cancelled, left);
  count_lost(left, 0);
  next_report_ = {};
  report_losses();
}

void EventWriter::submit(events::Event event, std::int64_t epoch) {
  std::string shed;  // Freed after the lock is released.
  const std::scoped_lock lock(mutex_);
  if (event_bytes_ + bytes_in_memory(event) > most_event_bytes) {
    ledger_.refuse();
    return count_lost(1, 0);
  }
  if (thumbnail_bytes_ + pixel_bytes(event) > most_thumbnail_bytes / 2) event.crops.reset();
  if (thumbnail_bytes_ + picture_bytes(event) > most_thumbnail_bytes / 2) event.portrait.reset();
  if (thumbnail_bytes_ + event.thumbnail.size() > most_thumbnail_bytes) shed.swap(event.thumbnail);
  ledger_.accept();
  enqueue({std::move(event), ++last_uid_, epoch}, !shed.empty());
}

void EventWriter::note_seen(const std::string& camera, UtcTime time, bool motion,
                            std::span<const events::TrackView> tracks,
                            std::shared_ptr<const events::Portrait> portrait) {
  std::vector<events::TrackView> confirmed;
  std::ranges::copy_if(tracks, std::back_inserter(confirmed), &events::TrackView::confirmed);
  if (!motion && confirmed.empty()) return;
  const std::scoped_lock lock(mutex_);
  Sighting& newest = sightings_[camera];
  newest = {time, motion, std::move(confirmed), portrait ? std::move(portrait) : std::move(newest.portrait)};
}

void EventWriter::flush(const std::function<void()>& still_working) {
  std::unique_lock lock(mutex_);
  const std::uint64_t target = settled_ + queue_.size();
  if (settled_ < target && still_working) still_working();
  changed_.wait_for(lock, flush_head_start,
                    [&] { return (settled_ >= target && spool_.empty()) || !database_fault_.empty(); });
  ++flushing_;
  changed_.notify_all();
  const std::uint64_t failures = failed_spills_;
  for (MonoTime progressed = mono_now();
       settled_ < target && failed_spills_ == failures && mono_now() < progressed + flush_patience;) {
    if (still_working) still_working();
    const std::uint64_t before = settled_;
    changed_.wait_for(lock, std::chrono::milliseconds(100));
    if (settled_ != before) progressed = mono_now();
  }
  --flushing_;
}

Problems EventWriter::problems() const {
  const std::scoped_lock lock(mutex_);
  const MonoTime now = mono_now();
  const std::string disk_advice = "Free some space in the data folder, and check its disk.";
  Problems found;
  if (!spool_fault_.empty() && !queue_.empty()) {
    found.push_back({.kind = "events.in_memory",
                     .message = formatted("Events wait in memory, where a stop would lose them: {}.", spool_fault_),
                     .advice = disk_advice});
  }
  if (!database_fault_.empty()) {
    found.push_back({.kind = "events.held_up",
                     .message = formatted("Events and their alerts are held up: {}.", database_fault_),
                     .advice = "Mend the database. They follow by themselves once it takes them."});
  } else if (spooled_since_ && now > *spooled_since_ + noticeable_delay) {
    found.push_back({.kind = "events.behind",
                     .message = "Events and their alerts are late, because the database is behind.",
                     .advice = "They follow by themselves. If this lasts, check the load on the database's disk.",
                     .severity = Problem::Severity::warning});
  }
  if (event_lost_ && now < *event_lost_ + loss_shown_for) {
    found.push_back({.kind = "events.lost",
                     .message = "Events were lost in the last ten minutes, because they could not be stored.",
                     .advice = "The log gives their number and the cause. " + disk_advice});
  }
  if (thumbnail_lost_ && now < *thumbnail_lost_ + noticeable_delay * 6) {
    found.push_back({.kind = "events.no_thumbnails",
                     .message = "Events are stored without their thumbnails, for lack of room.",
                     .advice = disk_advice,
                     .severity = Problem::Severity::warning});
  }
  return found;
}

sched::LedgerSnapshot EventWriter::ledger() const { return ledger_.snapshot(); }

std::optional<sched::LedgerSnapshot> EventWriter::spool_ledger() const {
  const sched::LedgerSnapshot spooled = spool_.ledger().snapshot();
  return database_.node().empty() && spooled.counts.offered == 0 ? std::nullopt : std::optional(spooled);
}

void EventWriter::enqueue(Entry event, bool lost_thumbnail) {
  if (queue_.empty()) spool_fault_.clear();  // What the spool refused has been stored since.
  thumbnail_bytes_ += pixel_bytes(event);
  event_bytes_ += bytes_in_memory(event);
  queue_.push_back({std::move(event), mono_now(), lost_thumbnail});
  changed_.notify_all();
}

void EventWriter::enqueue_sightings() {
  // They must not take the room of events.
  if (!spool_fault_.empty() && !queue_.empty()) return;
  for (auto& [camera, seen] : std::exchange(sightings_, {})) {
    Entry record({.camera = camera, .time = seen.time});
    record.is_sighting = true;
    if (seen.motion) enqueue(record, false);
    for (events::TrackView& track : seen.tracks) {
      record.portrait = seen.portrait && seen.portrait->track == track.id ? seen.portrait : nullptr;
      record.track = std::move(track);
      enqueue(record, false);
    }
  }
}

EventWriter::Batch EventWriter::copy_batch() const {
  Batch batch{.first = settled_, .started = mono_now()};
  for (const Waiting& waiting : queue_ | std::views::take(largest_batch)) batch.events.push_back(waiting.event);
  return batch;
}

/// The other thread may have been quicker with some or all of it.
void EventWriter::settle(const Batch& batch) {
  for (; settled_ < batch.first + batch.events.size(); ++settled_, queue_.pop_front()) {
    const Waiting& waiting = queue_.front();
    const Entry& stored = batch.events[settled_ - batch.first];
    thumbnail_bytes_ -= pixel_bytes(waiting.event);
    event_bytes_ -= bytes_in_memory(waiting.event);
    if (stored.is_sighting) continue;
    ledger_.start(batch.started - waiting.since);
    ledger_.finish(sched::Outcome::completed, mono_now() - batch.started);
    const bool bare = waiting.lost_thumbnail || (!waiting.event.thumbnail.empty() && !stored.has_thumbnail);
    if (bare || stored.superseded) ledger_.mark_stale();
    if (bare) count_lost(0, 1);
  }
  changed_.notify_all();
}

MonoTime EventWriter::spill_time() const {
  if (queue_.empty()) return MonoTime::max();
  const bool crowded =
      event_bytes_ > most_event_bytes / crowded_share || thumbnail_bytes_ > most_thumbnail_bytes / crowded_share;
  const bool at_once = crowded || flushing_ > 0 || !database_fault_.empty();
  return at_once ? MonoTime() : queue_.front().since + longest_wait_in_memory;
}

void EventWriter::count_lost(std::uint64_t events, std::uint64_t thumbnails) {
  unreported_events_ += events;
  unreported_thumbnails_ += thumbnails;
  if (events > 0) event_lost_ = mono_now();
  if (thumbnails > 0) thumbnail_lost_ = mono_now();
}

void EventWriter::write_until(const std::stop_token& stop) {
  sched::named_thread("events")();
  for (MonoTime next_ending; !stop.stop_requested();) {
    // The spool may hold the true ends.
    if (spool_.empty() && mono_now() >= next_ending) {
      end_abandoned();
      next_ending = mono_now() + ending_interval;
    }
    std::unique_lock lock(mutex_);
    const auto has_work = [this] { return !spool_.empty() || (!queue_.empty() && !spilling_); };
    if (!changed_.wait_until(lock, stop, next_ending, has_work)) continue;
    // While some are spooled, new ones line up behind them.
    const bool direct = spool_.empty();
    Batch batch = direct ? copy_batch() : Batch();
    lock.unlock();
    const Result<> stored = direct ? write(std::move(batch)) : replay();
    note_outcome(database_fault_, stored, "events are held up", "events are being stored again");
    if (!stored) sleep_until(mono_now() + retry_pause, stop);
  }
}

Result<> EventWriter::write(Batch batch) {
  if (database_.node().empty()) fit_thumbnails(batch);
  return database_.add_events(batch.events, policy_).transform([&](std::vector<Entry> ends) {
    announce(ends);
    announce(batch.events);
    for (const Entry& event : batch.events) announced_uid_ = std::max(announced_uid_, event.uid);
    const std::scoped_lock lock(mutex_);
    settle(batch);
  });
}

/// A crash between storing and removing repeats a batch, and the uids make that harmless.
Result<> EventWriter::replay() {
  auto events = spool_.oldest(largest_batch, Spool::Sightings::included);
  if (!events) return std::unexpected(events.error());
  if (events->empty()) return fail(Fault::internal, "{} has lost events; restart the server", Spool::file_name);
  const std::int64_t last = events->back().id;
  auto ends = database_.add_events(*events, policy_);
  if (!ends) return ends.error().fault == Fault::internal ? replay_singly() : std::unexpected(ends.error());
  announce(*ends);
  announce(*events);
  return leave_spool(*events, last);
}

/// An event is given up only if the database refuses its data, and takes a later one's. Damage is an outage, even where
/// it spares some events.
Result<> EventWriter::replay_singly() {
  auto events = spool_.oldest(largest_batch, Spool::Sightings::left_out);
  if (!events) return std::unexpected(events.error());
  Error refusal{Fault::internal, "the database does not take what is spooled"};
  std::vector<std::int64_t> refused;
  for (Entry& event : *events) {
    const std::int64_t place = event.id;
    auto ends = database_.add_events({&event, 1}, policy_);
    if (!ends && ends.error().fault != Fault::internal) return std::unexpected(ends.error());
    if (!ends) {
      refusal = ends.error();
      refused.push_back(event.uid);
      continue;
    }
    if (!refused.empty()) log::error("the database refuses {} events: {}", refused.size(), refusal.message);
    announce(*ends);
    announce({&event, 1});
    return leave_spool(std::span(*events).first(refused.size() + 1), place, refused);
  }
  return std::unexpected(refusal);
}

Result<> EventWriter::leave_spool(std::span<const Entry> events, std::int64_t last,
                                  std::span<const std::int64_t> lost_uids) {
  const MonoTime started = mono_now();
  return spool_.remove_through(last).transform([&] {
    sched::Ledger& ledger = spool_.ledger();
    for (const Entry& event : events | std::views::filter(std::not_fn(&Entry::is_sighting))) {
      ledger.start(std::clamp<UtcTime::duration>(utc_now() - event.time, {}, std::chrono::years(1)));
      const bool lost = std::ranges::contains(lost_uids, event.uid);
      ledger.finish(lost ? sched::Outcome::failed : sched::Outcome::completed, mono_now() - started);
      if (!lost && event.superseded) ledger.mark_stale();
    }
    const std::scoped_lock lock(mutex_);
    count_lost(lost_uids.size(), 0);
    if (spool_.empty()) spooled_since_.reset();
    changed_.notify_all();
  });
}

void EventWriter::end_abandoned() {
  auto ends =
      earlier_runs_ended_ ? database_.end_other_nodes(policy_) : database_.end_earlier_runs(first_uid_, policy_);
  if (!ends) return;
  earlier_runs_ended_ = true;
  std::ignore = database_.close_visits(policy_);
  if (ends->empty()) return;
  log::info("ended {} tracks, zone visits and motions that a server left open", ends->size());
  announce(*ends);
}

void EventWriter::announce(std::span<Entry> events) {
  for (Entry& event : events) {
    // A batch that the database was slow to take is in the spool too.
    const bool again = event.uid > first_uid_ && event.uid <= announced_uid_;
    if (event.id == 0 || again) continue;
    std::string().swap(event.thumbnail);
    event.portrait.reset();
    try {
      if (on_stored_) on_stored_(event);
    } catch (const std::exception& error) {
      log::error("event {} is stored, but could not be announced: {}", event.id, error.what());
    }
  }
}

void EventWriter::note_outcome(std::string& fault, const Result<>& outcome, std::string_view bad,
                               std::string_view good) {
  std::unique_lock lock(mutex_);
  const bool worked = std::exchange(fault, outcome ? "" : outcome.error().message).empty();
  if (worked == outcome.has_value()) return;
  changed_.notify_all();
  lock.unlock();
  outcome ? log::info("{}", good) : log::warning("{}: {}", bad, outcome.error().message);
}

void EventWriter::spill_until(const std::stop_token& stop) {
  sched::named_thread("events-spool")();
  for (MonoTime next_sightings; !stop.stop_requested(); report_losses()) {
    std::unique_lock lock(mutex_);
    if (mono_now() >= next_sightings) {
      enqueue_sightings();
      next_sightings = mono_now() + sighting_interval;
    }
    const MonoTime wake = std::min(spill_time(), next_sightings);
    changed_.wait_until(lock, stop, wake, [&] { return spill_time() < wake; });
    if (spill_time() > mono_now()) continue;

    Batch batch = copy_batch();
    spilling_ = true;
    lock.unlock();
    fit_thumbnails(batch);
    const Result<> spilled = spool_.add(batch.events);
    note_outcome(spool_fault_, spilled, "events are waiting in memory", "events are being spooled again");
    lock.lock();
    spilling_ = false;
    if (spilled) {
      if (!spooled_since_ && !spool_.empty()) spooled_since_ = mono_now();
      settle(batch);
      continue;
    }
    ++failed_spills_;
    changed_.notify_all();
    changed_.wait_for(lock, stop, retry_pause, [&, before = flushing_] { return flushing_ > before; });
  }
}

void EventWriter::fit_thumbnails(Batch& batch) const {
  std::uint64_t bytes = 0;
  for (const Entry& event : batch.events) bytes += picture_bytes(event);
  const bool fit = bytes == 0 || !has_room_ || has_room_(bytes);
  for (Entry& event : batch.events) {
    if (!fit) event.thumbnail.clear();
    if (!fit) event.portrait.reset();
    event.has_thumbnail = !event.thumbnail.empty();
  }
}

/// Logging may block, so submit() leaves it to another thread.
void EventWriter::report_losses() {
  if (mono_now() < next_report_) return;
  std::unique_lock lock(mutex_);
  const auto events = std::exchange(unreported_events_, 0);
  const auto thumbnails = std::exchange(unreported_thumbnails_, 0);
  lock.unlock();
  if (events == 0 && thumbnails == 0) return;
  log::error("lost {} events, and the thumbnails of {} more, because they could not be stored", events, thumbnails);
  next_report_ = mono_now() + report_interval;
}

}  // namespace watchword::store
