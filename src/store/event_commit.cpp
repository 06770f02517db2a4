// What is committed together with an event: its alerts, its visit, and what it opens or ends.
#include "store/alert_table.hpp"
#include "store/event_table.hpp"
#include "store/open_spans.hpp"
#include "store/visit_commit.hpp"
#include "store/visit_outbox.hpp"

namespace watchword::store {
namespace {

/// One transaction's events.
class EventCommit {
 public:
  EventCommit(Transaction& sql, const std::string& node, const CommitPolicy& policy)
      : sql_(sql),
        node_(node),
        policy_(policy),
        spans_(sql, node),
        visits_(sql, policy.grouping ? policy.grouping() : events::Grouping()) {}

  void add(Entry& event) {
    event.id = 0;
    event.fired = event.suppressed = {};
    if (event.is_sighting) {
      // With no span, its track has ended, or belongs to a node that has lost the camera.
      if (auto zones = spans_.follow(event)) visits_.add({event, true, std::move(*zones)});
      return;
    }
    if (event.uid != 0) event.id = sql_.value("SELECT id FROM events WHERE uid = $1", {event.uid}).integer();
    event.has_thumbnail = !event.thumbnail.empty();
    event.superseded = false;
    if (event.id != 0) return;

    // A camera's last holder stops a moment after its lease, and still ends what it began.
    const bool counts = !is_superseded(event);
    const OpenSpans::Closing closing = spans_.close(event, counts);
    event.superseded = closing == OpenSpans::Closing::nothing ? !counts : closing == OpenSpans::Closing::ended_already;
    if (event.superseded) return;
    spans_.end_repeated(event, insert_end());
    insert(event);
    visits_.add({event, false, spans_.follow(event).value_or(std::vector<std::string>())});
  }

  OpenSpans::Insert insert_end() {
    return [this](Entry& end) {
      insert(end);
      visits_.add({end});
      ends_.push_back(end);
    };
  }

  OpenSpans& spans() { return spans_; }
  VisitCommit& visits() { return visits_; }
  std::vector<Entry> take_ends() { return std::move(ends_); }

 private:
  void insert(Entry& event) {
    event.id = insert_event(sql_, event);
    event.has_thumbnail = !event.thumbnail.empty();
    if (!policy_.find_alerts) return;
    for (const Alert& alert : policy_.find_alerts(event)) {
      (add_alert(sql_, alert, event, node_) ? event.fired : event.suppressed).push_back(alert.rule);
    }
  }

  /// The lease that was in force at the event's time decides, so one that has waited out an outage is still stored.
  bool is_superseded(const Entry& event) {
    if (node_.empty() || event.epoch == 0) return false;
    if (!lead_) lead_ = sql_.now() - utc_now();
    const Rows in_force =
        sql_.run("SELECT epoch, node FROM leases WHERE camera = $1 AND since_ms <= $2 ORDER BY epoch DESC LIMIT 1",
                 {event.camera, event.time + *lead_});
    return !in_force.empty() && in_force[0][0].integer() != event.epoch && in_force[0][1].text() != node_;
  }

  Transaction& sql_;
  const std::string& node_;
  const CommitPolicy& policy_;
  OpenSpans spans_;
  VisitCommit visits_;
  std::optional<UtcTime::duration> lead_;  ///< How far the database's clock is ahead of ours.
  std::vector<Entry> ends_;
};

/// Gives the ends that were added.
Result<std::vector<Entry>> commit_events(const Database& database, const CommitPolicy& policy,
                                         const std::function<void(EventCommit&)>& work) {
  std::vector<events::Visit> visits;
  auto ends = database.engine().run(Access::write, [&](Transaction& sql) {
    EventCommit commit(sql, database.node(), policy);
    work(commit);
    visits = commit.visits().write();
    VisitOutbox outbox(sql, database.node());
    for (const events::Visit& visit : visits) {
      if (policy.add_messages) policy.add_messages(visit, outbox);
    }
    return commit.take_ends();
  });
  if (ends && policy.announce) std::ranges::for_each(visits, policy.announce);
  return ends;
}

/// Looks before it writes, since there is seldom anything to end.
Result<std::vector<Entry>> end_spans(const Database& database, const CommitPolicy& policy,
                                     const std::function<bool(OpenSpans&, const OpenSpans::Insert&)>& end) {
  const Result<bool> any = database.unwatched_engine().run(Access::read, [&](Transaction& sql) {
    OpenSpans spans(sql, database.node());
    return end(spans, {});
  });
  if (!any) return std::unexpected(any.error());
  if (!*any) return {};
  return commit_events(database, policy, [&](EventCommit& commit) { end(commit.spans(), commit.insert_end()); });
}

}  // namespace

Result<std::vector<Entry>> Database::add_events(std::span<Entry> events, const CommitPolicy& policy) {
  auto ends = commit_events(*this, policy, [&](EventCommit& commit) {
    for (Entry& event : events) commit.add(event);
  });
  if (ends) return ends;
  for (Entry& event : events) event.id = 0;
  return ends;
}

Result<std::vector<Entry>> Database::end_earlier_runs(std::int64_t first_uid, const CommitPolicy& policy) {
  return end_spans(*this, policy, [&](OpenSpans& spans, const OpenSpans::Insert& insert) {
    return spans.end_earlier_runs(first_uid, insert);
  });
}

Result<std::vector<Entry>> Database::end_other_nodes(const CommitPolicy& policy) {
  if (node().empty()) return {};
  return end_spans(*this, policy, &OpenSpans::end_other_nodes);
}

Result<> Database::close_visits(const CommitPolicy& policy) {
  return unwatched_engine().run(Access::read, VisitCommit::has_finished).and_then([&](bool any) -> Result<> {
    if (!any) return {};
    return commit_events(*this, policy, [](EventCommit& commit) { commit.visits().close_finished(); })
        .transform([](const std::vector<Entry>&) {});
  });
}

}  // namespace watchword::store
