#include "base/log.hpp"
#include "base/wait.hpp"
#include "config/field.hpp"
#include "sched/cores.hpp"
#include "server/routes/evidence/evidence.hpp"

namespace watchword::server {

std::jthread repeat_chore(const char* name, Duration pause, std::function<void()> work) {
  return std::jthread([name, pause, work = std::move(work)](const std::stop_token& stop) {
    sched::named_thread(name)();
    while (sleep_until(mono_now() + pause, stop)) {
      try {
        work();
      } catch (const std::exception& error) {
        log::error("{}: {}", name, error.what());
      }
    }
  });
}

Result<> check_known_camera(const Records& records, const std::string& camera) {
  if (const auto fault = config::id_fault(camera))
    return fail(Fault::not_found, "there is no such camera: an id {}", *fault);
  const auto running = records.fleet.snapshot()->find(camera);
  if (running) return {};
  const auto footage = records.archive.catalog().find({.camera = camera, .limit = 1});
  if (!footage) return std::unexpected(footage.error());
  const auto events = records.database.find_events({.camera = camera, .limit = 1});
  if (!events) return std::unexpected(events.error());
  if (footage->empty() && events->events.empty()) return std::unexpected(running.error());
  return {};
}

Result<TimeRange> past_part(TimeRange range) {
  range.to = std::min(range.to, utc_now());
  if (range.from >= range.to) return bad_field("from", "must be in the past");
  return range;
}

void add_evidence_routes(Router& router, const Records& records, const config::SettingsStore& settings,
                         const access::Gate& gate, std::shared_ptr<sched::Ledger> ledger) {
  const auto workers = std::make_shared<archive::Masker>(std::max(2, sched::usable_cores() / 2), std::move(ledger));
  add_export_route(router, records, settings, workers);
  add_share_routes(router, records, settings, gate, workers);
  add_deletion_routes(router, records);
}

}  // namespace watchword::server
