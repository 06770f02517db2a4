// Recording by hand, and listing and deleting footage.
#include "base/number.hpp"
#include "camera/condition.hpp"
#include "server/routes/history/past_pictures.hpp"
#include "store/shares.hpp"

namespace watchword::server {
namespace {

/// Spelled START-CAMERA: the last recording of the page before.
Result<std::optional<store::Recording>> recording_cursor(const std::string& text) {
  if (text.empty()) return std::nullopt;
  const auto dash = text.find('-', 1);
  const auto start = parse_integer(text.substr(0, dash));
  if (!start || dash == std::string::npos) return bad_field("cursor", "must be the \"next\" of an earlier page");
  return store::Recording{text.substr(dash + 1), from_epoch_ms(*start)};
}

Result<std::vector<store::Recording>> find_recordings(const archive::Catalog& catalog, store::RecordingQuery query,
                                                      const access::Rights& rights) {
  if (!rights.cameras || !query.camera.empty()) return catalog.find(query);
  std::vector<store::Recording> merged;
  for (const std::string& camera : *rights.cameras) {
    query.camera = camera;
    const auto found = catalog.find(query);
    if (!found) return found;
    merged.insert(merged.end(), found->begin(), found->end());
    std::ranges::sort(merged);
    merged.resize(std::min<std::size_t>(merged.size(), query.limit));
  }
  return merged;
}

void read_recording_query(Input& in, store::RecordingQuery& query) {
  std::string cursor;
  in.query("camera", query.camera);
  in.range(Place::query, query.range, false);
  in.query("cursor", cursor);
  in.take_result(query.after, recording_cursor(cursor));
  in.limit(query.limit);
}

struct ListedRecording {
  store::Recording file;
  std::string node;
  bool reachable = false;
};

struct RecordingPage {
  std::vector<ListedRecording> recordings;
  std::string next;
};

void describe_recording(JsonObject& out, const ListedRecording& listed) {
  out.add("camera", listed.file.camera);
  out.add("start", listed.file.start);
  out.add("end", listed.file.end);
  out.add("bytes", listed.file.bytes);
  out.add("node", listed.node);
  out.add("reachable", listed.reachable);
}

void describe_recording_page(JsonObject& out, const RecordingPage& page) {
  out.add("recordings", page.recordings, describe_recording);
  out.add("next", text_or_null(page.next), "The next page's cursor");
}

Result<RecordingPage> list_recordings(const Records& records, const Call& call, store::RecordingQuery query) {
  const archive::Catalog& catalog = records.archive.catalog();
  const int limit = query.limit++;  // The extra row shows whether there is another page.
  return find_recordings(catalog, query, call.rights()).transform([&](std::vector<store::Recording> found) {
    RecordingPage page;
    if (std::ssize(found) > limit) {
      found.pop_back();
      page.next = formatted("{}-{}", to_epoch_ms(found.back().start), found.back().camera);
    }
    for (const store::Recording& file : found)
      page.recordings.push_back({file, records.node_name(file.node), catalog.reaches(file)});
    return page;
  });
}

Result<archive::RecorderStatus> record_by_hand(const Records& records, bool wanted, const Call& call) {
  const auto snapshot = records.fleet.snapshot();
  const auto found = wanted ? snapshot->find_with_picture(call.id()) : snapshot->find(call.id());
  return found.and_then([&](const auto& camera) {
    return camera->recorder().set_manual(wanted).transform([&] { return camera->recorder().status(); });
  });
}

/// Each node deletes its own.
Result<> check_none_elsewhere(const Records& records, const std::string& camera) {
  std::string node;
  const auto look = [&](const store::Recording& file) {
    node = file.node;
    return node.empty();
  };
  const Result<> looked = records.nodes == nullptr
                              ? Result<>()
                              : records.archive.catalog().each({.camera = camera, .unstarred = true}, look);
  if (!looked || node.empty()) return looked;
  return fail(Fault::conflict,
              "this node's footage of camera \"{}\" is deleted, but node \"{}\" has some too; ask that node as well",
              camera, records.node_name(node));
}

void read_confirmation(Input& in, std::string& camera) {
  in.query("confirm", camera, {"The camera's id again. It is needed"});
}

Result<> delete_footage(const Records& records, const Call& call, const std::string& confirmed) {
  const auto camera = recorded_camera(call);
  if (!camera) return std::unexpected(camera.error());
  if (call.request().query.contains("from") || call.request().query.contains("to"))
    return fail(Fault::invalid, "this route deletes all of a camera's footage; for a range, use /range in its place");
  if (confirmed != *camera)
    return bad_field("confirm", "must repeat the camera's id, since deleted footage cannot be brought back");
  const auto footage = records.archive.catalog().find({.camera = *camera, .limit = 1});
  if (!footage) return std::unexpected(footage.error());
  const auto events = records.database.find_events({.camera = *camera, .limit = 1});
  if (const auto running = records.fleet.snapshot()->find(*camera);
      !running && footage->empty() && events && events->events.empty())
    return std::unexpected(running.error());
  return store::Shares(records.database)
      .remove_all(*camera)
      .and_then([&] { return records.archive.delete_footage(*camera); })
      .and_then([&] { return check_none_elsewhere(records, *camera); });
}

}  // namespace

std::string Records::node_name(const std::string& id) const {
  return id.empty() || nodes == nullptr ? fleet.snapshot()->configuration.server().node : nodes->roster()->name_of(id);
}

void add_recording_routes(Router& router, const Records& records) {
  router.add(live({"POST", "/api/v1/cameras/{id}/recording", Right::camera_admin, On::database, "startRecording",
                   "Start recording by hand"}),
             std::bind_front(record_by_hand, records, true), camera::describe_recorder);
  router.add(live({"DELETE", "/api/v1/cameras/{id}/recording", Right::camera_admin, On::database, "stopRecording",
                   "Stop that; 409 for a camera that records all the time"}),
             std::bind_front(record_by_hand, records, false), camera::describe_recorder);
  router.add(
      {"GET", "/api/v1/recordings", Right::login, On::database, "listRecordings", "Files of footage, oldest first"},
      read_recording_query, std::bind_front(list_recordings, records), describe_recording_page);
  router.add({"DELETE", "/api/v1/cameras/{id}/footage", Right::owner, On::database, "deleteFootage",
              "Delete a camera's footage that has no star, and end its share links"},
             read_confirmation, std::bind_front(delete_footage, records), no_content);
  router.add(
      {"POST", "/api/v1/storage/confirm-deletion", Right::owner, On::database, "confirmDeletion",
       "Let the pending deletion go ahead now"},
      [records](const Call&) { return records.archive.storage().confirm_deletion(); }, no_content);
}

}  // namespace watchword::server
