#include "search/describer.hpp"

#include "base/log.hpp"
#include "base/wait.hpp"
#include "sched/lane.hpp"
#include "search/appearance.hpp"

namespace watchword::search {
namespace {

constexpr int backlog_batch = 32;
/// Tracks that end together share one write, and a long backlog leaves the database to others most of the time.
constexpr std::chrono::milliseconds batch_pause(200);
constexpr std::chrono::seconds backlog_interval(10);

events::Appearance appearance_at(const events::Event& end) try {
  const std::string& label = end.track->label;
  if (end.crops) return appearance_of(end.crops->items, label);
  const auto crop = crop_from_thumbnail(end.thumbnail, *end.summary);
  return crop ? appearance_of({&*crop, 1}, label) : events::Appearance();
} catch (const std::exception& error) {
  // It must leave the backlog all the same, or it would hold up the rest.
  log::warning("track {} cannot be searched by its look: {}", end.track->id, error.what());
  return {};
}

}  // namespace

Describer::Describer(store::Database& database, Signal<store::Entry>& stored, std::shared_ptr<sched::Ledger> ledger)
    : index_(database),
      ledger_(std::move(ledger)),
      thread_(std::bind_front(&Describer::work_until, this)),
      subscription_(stored.subscribe(std::bind_front(&Describer::offer, this))) {}

Describer::~Describer() {
  subscription_.reset();
  thread_ = {};
  ledger_->drop(sched::Dropped::cancelled, waiting_.size());
}

void Describer::offer(const store::Entry& event) {
  if (event.type != events::Type::object_end || !event.track) return;
  const std::scoped_lock lock(mutex_);
  if (!event.crops || !event.summary) {
    backlog_grew_ = true;
  } else if (waiting_.size() < most_waiting) {
    ledger_->accept();
    waiting_.push_back({event, mono_now()});
  } else {
    ledger_->refuse();
  }
  changed_.notify_one();
}

void Describer::work_until(const std::stop_token& stop) {
  sched::named_thread("describe", 19)();
  for (MonoTime next_backlog = mono_now(); sleep_until(mono_now() + batch_pause, stop);) {
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, stop, next_backlog, [&] { return !waiting_.empty() || backlog_grew_; });
    if (stop.stop_requested()) return;
    std::vector<Job> jobs(std::move_iterator(waiting_.begin()), std::move_iterator(waiting_.end()));
    waiting_.clear();
    const bool backlog_is_due = std::exchange(backlog_grew_, false) || mono_now() >= next_backlog;
    lock.unlock();
    if (!jobs.empty()) describe(std::move(jobs));
    if (backlog_is_due) next_backlog = work_off_backlog();
  }
}

MonoTime Describer::work_off_backlog() {
  std::vector<Job> jobs;
  for (events::Event& end : index_.backlog(backlog_batch).value_or(std::vector<events::Event>())) {
    ledger_->accept();
    jobs.push_back({std::move(end), mono_now()});
  }
  const bool go_on = !jobs.empty() && describe(std::move(jobs));
  return go_on ? mono_now() : mono_now() + backlog_interval;
}

bool Describer::describe(std::vector<Job> jobs) {
  const MonoTime started = mono_now();
  std::vector<store::DescribedTrack> described;
  for (Job& job : jobs) {
    ledger_->start(mono_now() - job.since);
    events::Appearance appearance = appearance_at(job.end);
    described.push_back({std::move(job.end), std::move(appearance)});
  }
  const Result<> added = index_.add(described);
  const auto each = (mono_now() - started) / std::ssize(jobs);
  for (std::size_t count = 0; count < jobs.size(); ++count)
    ledger_->finish(added ? sched::Outcome::completed : sched::Outcome::failed, each);
  if (!std::exchange(failing_, !added) && failing_)
    log::warning("new tracks cannot be searched for now: {}", added.error().message);
  return added.has_value();
}

}  // namespace watchword::search
