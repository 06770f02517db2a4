#include "camera/onvif/service.hpp"

#include "sched/lane.hpp"

namespace watchword::onvif {
namespace {

constexpr std::size_t max_waiting_jobs = 8;
constexpr std::chrono::seconds job_limit{12};

sched::PoolOptions pool_of(const std::string& name, int threads, bool listed) {
  return {.rules = {.core_threads = threads, .max_jobs = max_waiting_jobs},
          .set_up = sched::named_thread(name),
          .name = listed ? name : ""};
}

Error explain_failure(const sched::Failure& failure) {
  switch (failure.cause) {
    case sched::Cause::expired:
      return {Fault::expired, "the camera is still busy with earlier requests; try again"};
    case sched::Cause::shut_down:
    case sched::Cause::cancelled:
      return {Fault::cancelled, "the request was cancelled"};
    case sched::Cause::exception:
      return {Fault::internal, "the request to the camera failed unexpectedly"};
    default:
      return {Fault::overloaded, "too many requests are waiting for a camera; try again"};
  }
}

void submit_job(sched::Pool& pool, Service::Lookup job, Service::Failed failed, std::stop_token client) {
  // A dead camera's time says nothing of the next one's, so the pool is not to predict.
  pool.submit(std::move(job),
              [failed = std::move(failed)](const sched::Answer<void>& answer) {
                if (!answer) failed(explain_failure(answer.error()));
              },
              {.deadline = mono_now() + job_limit, .stop = std::move(client), .cost = sched::Seconds(0)});
}

}  // namespace

struct Service::Station {
  explicit Station(AwayNotes& away) : driver(link, away) {}

  Link link;
  Driver driver;
  sched::Pool questions{pool_of("ptz-status", 1, false)};  ///< Unlisted, since each camera has its own.

  bool is_idle() const {
    const sched::Load load = questions.load();
    return load.busy == 0 && load.queue_length == 0 && driver.is_idle();
  }
};

Service::Service(std::function<bool(const std::string&)> exists, AwayNotes::Save save_away)
    : exists_(std::move(exists)), away_(std::move(save_away)), lookups_(pool_of("onvif", 4, true)) {}

Service::~Service() { request_stop(); }

void Service::look_up(Lookup job, Failed failed, std::stop_token client) {
  submit_job(lookups_, std::move(job), std::move(failed), std::move(client));
}

void Service::ask(Target target, Question question, Failed failed) {
  const auto held = station(target.camera);
  // The station owns the pool, and so outlives the job.
  auto job = [&at = *held, target = std::move(target), question = std::move(question),
              failed](const std::stop_token& stop) {
    const Result<> answered =
        at.link.head(target, stop).and_then([&](const auto& head) { return question(*head, at.driver, stop); });
    if (answered) return;
    at.link.forget();
    failed(answered.error());
  };
  submit_job(held->questions, std::move(job), std::move(failed), {});
}

void Service::move(Target target, Move move, Driver::Done done) {
  const auto held = station(target.camera);
  held->driver.submit(std::move(target), std::move(move), std::move(done));
}

void Service::request_stop() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [camera, each] : stations_) each->driver.request_stop();
}

std::map<std::string, sched::LedgerSnapshot> Service::ledgers() const {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, sched::LedgerSnapshot> ledgers;
  for (const auto& [camera, each] : stations_) {
    if (exists_(camera)) ledgers[camera] = each->driver.ledger();
  }
  return ledgers;
}

std::shared_ptr<Service::Station> Service::station(const std::string& camera) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = stations_.find(camera); found != stations_.end()) return found->second;
  std::erase_if(stations_, [&](const auto& each) { return !exists_(each.first) && each.second->is_idle(); });
  return stations_.emplace(camera, std::make_shared<Station>(away_)).first->second;
}

}  // namespace watchword::onvif
