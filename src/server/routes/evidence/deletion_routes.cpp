// Deleting a range: each node carries out its own part, from a row in the database.
#include <thread>

#include "archive/storage/cutting.hpp"
#include "base/log.hpp"
#include "server/routes/evidence/evidence.hpp"
#include "store/deletions.hpp"

namespace watchword::server {
namespace {

struct DeletionOrder {
  TimeRange range;
  std::string confirmation;
};

void read_deletion_range(Input& in, DeletionOrder& order) { in.range(Place::query, order.range, true); }

void read_deletion_order(Input& in, DeletionOrder& order) {
  read_deletion_range(in, order);
  in.query("confirm", order.confirmation, {"The camera's id again. It is needed"});
}

struct DeletionReport {
  store::Deletion deletion;
  archive::Removal footage;
  store::RangeContents contents;
  std::vector<std::string> pending;
};

void describe_deletion(JsonObject& out, const DeletionReport& report) {
  out.name("RangeDeletion");
  out.add("from", report.footage.range.from, "Footage goes from here, which may be a little before the range");
  out.add("to", report.footage.range.to, "It goes up to here, which may be the keyframe after the range");
  out.add("footage_seconds", to_seconds(report.footage.length));
  out.add("events", report.contents.events);
  out.add("visits", report.contents.visits);
  out.add("shares", report.contents.shares, "The share links that end with it");
  out.add("stars", report.contents.stars, "While there is one, it is refused");
  out.add("pending", report.pending, "The nodes that have yet to carry out a deletion in this range");
}

class RangeDeleter {
 public:
  explicit RangeDeleter(const Records& records)
      : records_(records),
        table_(records.database),
        thread_(repeat_chore("deletions", std::chrono::seconds(1), [this] { carry_out_due(); })) {}

  Result<DeletionReport> preview(const Call& call, const DeletionOrder& order) const {
    const auto past = check_known_camera(records_, call.id()).and_then([&] { return past_part(order.range); });
    if (!past) return std::unexpected(past.error());
    const store::Deletion deletion{call.id(), *past};
    records_.archive.flush(deletion.camera, deletion.range);
    const auto footage = archive::foresee_removal(records_.archive.catalog(), deletion.camera, deletion.range);
    if (!footage) return std::unexpected(footage.error());
    return table_.survey(deletion).and_then(
        [&](const store::RangeContents& contents) { return with_pending({deletion, *footage, contents}); });
  }

  Result<Response> remove(const Call& call, const DeletionOrder& order) const {
    if (order.confirmation != call.id())
      return bad_field("confirm", "must repeat the camera's id, since a deleted range cannot be brought back");
    auto report = preview(call, order);
    if (!report) return std::unexpected(report.error());
    // A running node may have footage in hand that it has not told of yet.
    std::set<std::string> nodes = running_nodes();
    nodes.insert(report->footage.nodes.begin(), report->footage.nodes.end());
    const store::Deletion& deletion = report->deletion;
    if (const Result<> added = table_.add(deletion, nodes); !added) return std::unexpected(added.error());
    log::info("camera \"{}\": {} deletes all from {} to {}", deletion.camera,
              call.request().caller.name.empty() ? "an admin" : call.request().caller.name,
              format_rfc3339(deletion.range.from), format_rfc3339(deletion.range.to));
    wait_for_running_nodes(deletion);
    return with_pending(*report).transform([](const DeletionReport& done) {
      return json_reply(to_json(done, describe_deletion), done.pending.empty() ? 200 : 202);
    });
  }

 private:
  /// This one is the empty text.
  std::set<std::string> running_nodes() const {
    std::set<std::string> ids{""};
    if (records_.nodes == nullptr) return ids;
    for (const auto roster = records_.nodes->roster(); const cluster::Node& node : roster->nodes) {
      if (node.is_running()) ids.insert(node.id);
    }
    return ids;
  }

  void wait_for_running_nodes(const store::Deletion& deletion) const {
    const std::set<std::string> running = running_nodes();
    for (const MonoTime limit = mono_now() + std::chrono::seconds(15); mono_now() < limit;) {
      const auto pending = table_.pending(deletion);
      if (!pending || std::ranges::none_of(*pending, [&](const std::string& id) { return running.contains(id); }))
        break;
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
  }

  Result<DeletionReport> with_pending(DeletionReport report) const {
    return table_.pending(report.deletion).transform([&](const std::set<std::string>& nodes) {
      report.pending.clear();
      for (const std::string& node : nodes) report.pending.push_back(records_.node_name(node));
      return std::move(report);
    });
  }

  void carry_out_due() {
    const UtcTime now = utc_now();
    std::string failure;
    for (const store::Deletion& deletion : table_.due(now).value_or(std::vector<store::Deletion>())) {
      // Trouble with the disk must not keep the words, nor the other way round.
      const Result<> cut = records_.archive.delete_range(deletion.camera, deletion.range);
      const Result<> done = table_.remove_records(deletion).and_then([&] { return cut; }).and_then([&] {
        return table_.finish(deletion, now);
      });
      if (!done) failure = formatted("camera \"{}\": {}", deletion.camera, done.error().message);
    }
    if (std::exchange(last_failure_, failure) != failure && !failure.empty())
      log::error("a range is not deleted yet, and is tried again: {}", failure);
  }

  const Records records_;
  const store::Deletions table_;
  std::string last_failure_;
  std::jthread thread_;
};

}  // namespace

void add_deletion_routes(Router& router, const Records& records) {
  const auto deleter = std::make_shared<RangeDeleter>(records);
  router.add({"GET", "/api/v1/cameras/{id}/range", Right::camera_admin, On::database, "previewRangeDeletion",
              "What deleting a range would take"},
             read_deletion_range, std::bind_front(&RangeDeleter::preview, deleter), describe_deletion);
  router.add({"DELETE",
              "/api/v1/cameras/{id}/range",
              Right::camera_admin,
              On::database,
              "deleteRange",
              "Delete a range's footage, events, words and visits; 202 while a node has yet to, 409 if it has a star",
              {200, 202}},
             read_deletion_order, std::bind_front(&RangeDeleter::remove, deleter),
             Replies{{json_content(describe_deletion)}});
}

}  // namespace watchword::server
