#include "speech/batch/service.hpp"

#include <future>

#include "base/log.hpp"
#include "base/text.hpp"
#include "base/wait.hpp"
#include "sched/lane.hpp"

namespace watchword::batch {
namespace {

using namespace std::chrono_literals;

constexpr auto claim_time = 10s;
constexpr auto renewal_interval = 2s;
constexpr auto poll_interval = 1s;

/// The queue has no more rows. Past it, one waits until it counts as stalled.
constexpr std::size_t most_abandoned = store::BatchLimits().unfinished;

std::uint64_t largest_file(const config::Speech& settings) {
  return std::min(settings.max_upload_bytes, settings.max_spool_bytes);
}

std::unexpected<Error> file_too_large(std::uint64_t limit) {
  return fail(Fault::too_large, "the file is larger than the limit of {:g} MB; compress it, or raise speech.max_upload",
              static_cast<double>(limit) / 1e6);
}

/// These say nothing about the job, so it waits for a better moment or node.
bool may_pass(const Error& error) {
  if (error.param == "quota") return false;
  return error.fault == Fault::overloaded || error.fault == Fault::unavailable || error.fault == Fault::cancelled;
}

}  // namespace

class Service::StoredUpload final : public Upload {
 public:
  explicit StoredUpload(Service& service) : service_(service), shared_(service.shared_) {}

  ~StoredUpload() override {
    --shared_->uploads;
    if (!has_row_) return;
    const std::scoped_lock lock(shared_->mutex);
    if (shared_->abandoned.size() < most_abandoned) shared_->abandoned.push_back(sound_);
  }

  Result<> append(std::string_view bytes) override {
    const std::uint64_t limit = largest_file(service_.speech_.settings());
    if (stored_ + piece_.size() + bytes.size() > limit) return file_too_large(limit);
    while (!bytes.empty()) {
      if (piece_.size() == store::Batches::piece_bytes) {
        if (Result<> kept = store_piece(); !kept) return kept;
      }
      const std::size_t taken = std::min(bytes.size(), store::Batches::piece_bytes - piece_.size());
      piece_ += bytes.substr(0, taken);
      bytes.remove_prefix(taken);
    }
    return {};
  }

  Result<store::Batch> submit(const Order& order, const std::string& owner, const std::string& key) override {
    if (piece_.empty()) return std::unexpected(Error{Fault::invalid, "the file is empty", "file"});
    const std::string id = "job_" + sha256(key.empty() ? sound_ : owner + '\n' + key).substr(0, 32);
    auto job = store_piece().and_then(
        [&] { return service_.jobs_.submit({.id = id, .owner = owner, .request = order.text(), .sound = sound_}); });
    has_row_ = has_row_ && !job;
    service_.wake();
    return job;
  }

 private:
  Result<> store_piece() {
    // SQLite writes it twice, first to its log.
    DiskBudget::Claim claim;
    const std::uint64_t bytes = piece_.size();
    return service_.check_room(service_.sound_is_local_ ? bytes : stored_ + bytes)
        .and_then([&] { return service_.sound_is_local_ ? service_.budget_->grow(claim, 2 * bytes) : Result<>(); })
        .and_then([&] {
          has_row_ = true;
          service_.stored_bytes_ += bytes;
          return service_.jobs_.add_piece(sound_, std::exchange(stored_, stored_ + bytes), std::exchange(piece_, {}));
        });
  }

  Service& service_;
  const std::shared_ptr<Shared> shared_;
  const std::string sound_ = store::Batches::new_sound();
  std::string piece_;
  std::uint64_t stored_ = 0;
  bool has_row_ = false;
};

Service::Service(store::Database& database, speech::Service& speech, std::shared_ptr<DiskBudget> budget,
                 std::string node, int width)
    : speech_(speech),
      budget_(std::move(budget)),
      sound_is_local_(database.node().empty()),
      node_(std::move(node)),
      jobs_(database, {.bytes = speech.settings().max_spool_bytes}) {
  if (sound_is_local_) std::ignore = jobs_.forget_uploads();  // Or else they go when they count as stalled.
  for (int count = 0; count < width; ++count) workers_.emplace_back(std::bind_front(&Service::work, this));
  tidier_ = std::jthread(std::bind_front(&Service::tidy, this));
}

Service::~Service() { announce_stop(); }

void Service::announce_stop() {
  for (std::jthread& worker : workers_) worker.request_stop();
}

Result<std::unique_ptr<Service::Upload>> Service::begin_upload(std::optional<std::uint64_t> announced_bytes) {
  if (const std::uint64_t limit = largest_file(speech_.settings()); announced_bytes > limit)
    return file_too_large(limit);
  if (const Result<> room = check_room(announced_bytes.value_or(0)); !room) return std::unexpected(room.error());
  const bool has_room = ++shared_->uploads <= most_uploads;
  auto upload = std::make_unique<StoredUpload>(*this);
  if (!has_room) return fail(Fault::overloaded, "{} batch files are arriving; try again soon", most_uploads);
  return upload;
}

/// A job is copied out of the database to be run, so the queue leaves as much room as it takes.
Result<> Service::check_room(std::uint64_t bytes) const {
  return budget_->check(sound_is_local_ ? 2 * bytes + stored_bytes_ : bytes);
}

void Service::wake() {
  const std::scoped_lock lock(mutex_);
  has_news_ = true;
  woken_.notify_all();
}

void Service::work(const std::stop_token& stop) {
  sched::named_thread("batches")();
  while (const auto job = next_job(stop)) {
    const MonoTime started = mono_now();
    ledger_.accept();
    ledger_.start(std::max(utc_now() - job->created, {}));
    const sched::Outcome outcome = run(*job, stop);
    const bool stale = outcome == sched::Outcome::expired;
    ledger_.finish(stale ? sched::Outcome::completed : outcome, mono_now() - started);
    if (stale) ledger_.mark_stale();
    if (outcome == sched::Outcome::cancelled) sleep_until(mono_now() + 2 * poll_interval, stop);
  }
}

std::optional<store::Batch> Service::next_job(const std::stop_token& stop) {
  const std::scoped_lock turn(polling_);
  while (!stop.stop_requested()) {
    // A node with a queue leaves the job to one that has none.
    const bool has_time = speech_.model().state == infer::ModelStatus::State::ready &&
                          speech_.workers().load().predicted_wait < poll_interval;
    if (auto job = has_time ? jobs_.claim(node_, claim_time, last_owner_).value_or(std::nullopt) : std::nullopt) {
      last_owner_ = job->owner;
      return job;
    }
    std::unique_lock lock(mutex_);
    woken_.wait_for(lock, stop, poll_interval, [this] { return std::exchange(has_news_, false); });
  }
  return std::nullopt;
}

/// On a thread of its own, so that room comes back while all workers are busy.
void Service::tidy(const std::stop_token& stop) {
  sched::named_thread("batches-tidy")();
  std::vector<std::string> abandoned;
  do {
    if (abandoned.empty()) {
      const std::scoped_lock lock(shared_->mutex);
      abandoned.swap(shared_->abandoned);
    }
    while (!abandoned.empty() && !stop.stop_requested() && jobs_.remove(abandoned.back())) abandoned.pop_back();
    // The pause lets other writers in.
    const MonoTime limit = mono_now() + poll_interval;
    while (jobs_.sweep().value_or(false) && mono_now() < limit && sleep_until(mono_now() + 2ms, stop)) {
    }
    backlog_ = jobs_.backlog().value_or(backlog_);
    if (sound_is_local_) stored_bytes_ = jobs_.stored_bytes().value_or(stored_bytes_);
  } while (sleep_until(mono_now() + poll_interval, stop));
}

/// Gives `expired` if the claim was lost.
sched::Outcome Service::run(const store::Batch& job, const std::stop_token& stop) {
  const Result<speech::Transcript> result =
      job.attempts > most_attempts
          ? fail(Fault::internal, "given up, since {} nodes stopped while they ran it", most_attempts)
          : transcribe(job, stop);
  if (!result && may_pass(result.error())) {
    return jobs_.give_back(job).value_or(true) ? sched::Outcome::cancelled : sched::Outcome::expired;
  }
  const store::Batch last = ended(job, result);
  const auto message = message_for(last);
  Result<bool> stored = jobs_.finish(last, message);
  for (; !stored && stored.error().fault == Fault::unavailable; stored = jobs_.finish(last, message)) {
    if (!sleep_until(mono_now() + poll_interval, stop)) return sched::Outcome::cancelled;
  }
  if (!stored) log::error("cannot store the result of {}: {}", job.id, stored.error().message);
  if (stored && !*stored) return sched::Outcome::expired;
  return stored && result ? sched::Outcome::completed : sched::Outcome::failed;
}

Result<speech::Transcript> Service::transcribe(const store::Batch& job, const std::stop_token& stop) {
  std::stop_source cancel;
  const std::stop_callback on_stop(stop, [&] { cancel.request_stop(); });
  // Through an outage it goes on, since nobody else can claim the job either.
  std::atomic<int> percent = 0;
  auto keep_claim = [&, held = job, due = mono_now() + renewal_interval]() mutable {
    if (mono_now() < due) return;
    held.percent = percent;
    if (!jobs_.renew(held, claim_time).value_or(true)) cancel.request_stop();
    due = mono_now() + renewal_interval;
  };

  speech::Request request = Order::parse(job.request).request;
  request.urgency.account = job.owner;
  auto upload = speech_.begin_upload(job.bytes, request.urgency);
  if (!upload) return std::unexpected(upload.error());
  for (std::uint64_t offset = 0; offset < job.bytes; offset += store::Batches::piece_bytes, keep_claim()) {
    if (cancel.stop_requested()) return fail(Fault::cancelled, "the job was given up");
    const Result<> copied =
        jobs_.piece(job, offset).and_then([&](const std::string& bytes) { return (*upload)->append(bytes); });
    if (!copied) return std::unexpected(copied.error());
  }
  std::promise<Result<speech::Transcript>> promise;
  auto result = promise.get_future();
  speech_.submit(std::move(*upload),
                 {.request = request,
                  .stop = cancel.get_token(),
                  .progress =
                      [&](auto /*segments*/, Duration reached, std::optional<Duration> length) {
                        if (length > Duration())
                          percent = static_cast<int>(std::min<std::int64_t>(100 * reached / *length, 99));
                      },
                  .done = [promise = std::move(promise)](
                              Result<speech::Transcript> done) mutable { promise.set_value(std::move(done)); }});
  while (result.wait_for(renewal_interval / 4) != std::future_status::ready) keep_claim();
  return result.get();
}

}  // namespace watchword::batch
