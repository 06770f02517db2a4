#include <nlohmann/json.hpp>

#include "archive/clips/excerpt.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "cluster/directory.hpp"
#include "config/field.hpp"
#include "server/routes/replies.hpp"
#include "server/routes/rights.hpp"
#include "server/routes/routes.hpp"
#include "server/routes/time_fields.hpp"
#include "store/motion_spans.hpp"

namespace watchword::server {
namespace {

using nlohmann::json;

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

std::string node_name(const Backend& backend, const std::string& id) {
  if (id.empty() || backend.nodes == nullptr) return backend.fleet.snapshot()->configuration.server().node;
  return backend.nodes->roster()->name_of(id);
}

json describe_span(const TimeRange& span) {
  return {{"start", format_rfc3339(span.from)}, {"end", format_rfc3339(span.to)}};
}

Result<Response> list_recordings(const Backend& backend, const Request& request) {
  const auto range = time_range(request.query, store::all_time);
  if (!range) return std::unexpected(range.error());
  const auto after = recording_cursor(field(request.query, "cursor"));
  if (!after) return std::unexpected(after.error());
  const auto limit = page_size(request, store::RecordingQuery().limit);
  if (!limit) return std::unexpected(limit.error());
  return find_recordings(backend.archive.catalog(), {field(request.query, "camera"), *range, *after, *limit + 1},
                         request.caller.rights)
      .transform([&](std::vector<store::Recording> found) {
        json next;
        if (std::ssize(found) > *limit) {
          found.pop_back();
          next = formatted("{}-{}", to_epoch_ms(found.back().start), found.back().camera);
        }
        json recordings = json::array();
        for (const store::Recording& each : found) {
          recordings.push_back({{"camera", each.camera},
                                {"start", format_rfc3339(each.start)},
                                {"end", format_rfc3339(each.end)},
                                {"bytes", each.bytes},
                                {"node", node_name(backend, each.node)},
                                {"reachable", backend.archive.catalog().reaches(each)}});
        }
        return json_reply({{"recordings", recordings}, {"next", next}});
      });
}

Response record_by_hand(const Backend& backend, bool wanted, const Call& call) {
  return reply_or_error(backend.fleet.snapshot()->find(call.names.at("id")).and_then([&](const auto& camera) {
    return camera->recorder().set_manual(wanted).transform(
        [&] { return json_reply(describe_recorder(camera->recorder().status())); });
  }));
}

json describe_star(const store::Star& star) {
  return {{"id", star.id},
          {"camera", star.camera},
          {"from", format_rfc3339(star.range.from)},
          {"to", format_rfc3339(star.range.to)},
          {"note", star.note}};
}

json describe_stars(const std::vector<store::Star>& stars) {
  json described = json::array();
  std::ranges::transform(stars, std::back_inserter(described), describe_star);
  return described;
}

Result<Response> list_stars(const Backend& backend, const Request& request) {
  return time_range(request.query, store::all_time)
      .and_then([&](TimeRange range) { return backend.database.stars(field(request.query, "camera"), range); })
      .transform([&](std::vector<store::Star> stars) {
        std::erase_if(stars, [&](const store::Star& star) { return !request.caller.rights.sees(star.camera); });
        return json_reply({{"stars", describe_stars(stars)}});
      });
}

Result<store::Star> read_star(const json& body) {
  constexpr std::size_t longest_note = 1000;
  if (!body.is_object()) return fail(Fault::invalid, "the body must be a JSON object with camera, from and to");
  Fields fields;
  for (const char* name : {"camera", "from", "to", "note"}) {
    const json value = body.value(name, json());
    if (!value.is_null() && !value.is_string()) return bad_field(name, "must be text");
    if (value.is_string()) fields[name] = value.get<std::string>();
  }
  if (const auto fault = config::id_fault(fields["camera"])) return bad_field("camera", *fault);
  if (fields["note"].size() > longest_note)
    return bad_field("note", formatted("may have {} bytes at most", longest_note));
  if (fields["note"].contains('\0')) return bad_field("note", "may not hold a NUL character");
  return time_range(fields).transform(
      [&](TimeRange range) { return store::Star{0, fields["camera"], range, fields["note"]}; });
}

/// A range that is still to come may get footage, and one that has a star may get a new note.
Result<> check_worth_starring(const Backend& backend, const store::Star& star) {
  if (star.range.to > utc_now()) return {};
  backend.archive.flush(star.camera, star.range);
  const auto footage = backend.archive.catalog().find({.camera = star.camera, .range = star.range, .limit = 1});
  if (!footage) return std::unexpected(footage.error());
  if (!footage->empty()) return {};
  const auto stars = backend.database.stars(star.camera, star.range);
  if (stars && std::ranges::contains(*stars, star.range, &store::Star::range)) return {};
  // Events and words are kept by a star too.
  return backend.database.find_events({.camera = star.camera, .from = star.range.from, .to = star.range.to, .limit = 1})
      .and_then([&](const store::EventPage& page) -> Result<> {
        if (!page.events.empty()) return {};
        return fail(Fault::conflict,
                    "nothing was recorded in this range, so a star would keep nothing; choose one with footage");
      });
}

Response add_star(const Backend& backend, const Call& call) {
  const auto star = json_body(call.body).and_then(read_star);
  if (!star) return error_reply(star.error());
  if (!call.rights().sees(star->camera)) return not_your_camera();
  // A slip in the name would leave the footage unprotected.
  const auto footage = backend.archive.catalog().find({.camera = star->camera, .limit = 1});
  const auto running = backend.fleet.snapshot()->find(star->camera);
  if (!running && footage && footage->empty()) return error_reply(running.error());
  const auto added =
      check_worth_starring(backend, *star).and_then([&] { return backend.archive.storage().add_star(*star); });
  return added ? json_reply(describe_star(*added), 201) : error_reply(added.error());
}

Response remove_star(const Backend& backend, const Call& call) {
  const auto id = parse_integer(call.names.at("id"));
  if (!id) return error_reply(404, "a star's id is a number");
  if (call.rights().cameras) {
    const auto stars = backend.database.stars("");
    if (!stars) return error_reply(stars.error());
    const auto star = std::ranges::find(*stars, *id, &store::Star::id);
    if (star != stars->end() && !call.rights().sees(star->camera)) return not_your_camera();
  }
  return reply_or_error(backend.archive.storage().remove_star(*id).transform([] { return Response{204}; }));
}

/// Each node deletes its own.
Result<> check_none_elsewhere(const Backend& backend, const std::string& camera) {
  std::string node;
  const auto look = [&](const store::Recording& file) {
    node = file.node;
    return node.empty();
  };
  const Result<> looked = backend.nodes == nullptr
                              ? Result<>()
                              : backend.archive.catalog().each({.camera = camera, .unstarred = true}, look);
  if (!looked || node.empty()) return looked;
  return fail(Fault::conflict,
              "this node's footage of camera \"{}\" is deleted, but node \"{}\" has some too; ask that node as well",
              camera, node_name(backend, node));
}

Result<Response> delete_footage(const Backend& backend, const Call& call) {
  const std::string& camera = call.names.at("id");
  if (const auto fault = config::id_fault(camera))
    return fail(Fault::not_found, "there is no such camera: an id {}", *fault);
  if (field(call.request().query, "confirm") != camera)
    return bad_field("confirm", "must repeat the camera's id, since deleted footage cannot be brought back");
  const auto footage = backend.archive.catalog().find({.camera = camera, .limit = 1});
  if (!footage) return std::unexpected(footage.error());
  const auto events = backend.database.find_events({.camera = camera, .limit = 1});
  if (const auto running = backend.fleet.snapshot()->find(camera);
      !running && footage->empty() && events && events->events.empty())
    return std::unexpected(running.error());
  return backend.archive.delete_footage(camera)
      .and_then([&] { return check_none_elsewhere(backend, camera); })
      .transform([] { return Response{204}; });
}

Result<Response> timeline(const Backend& backend, const std::string& camera, const Request& request) {
  constexpr std::chrono::days longest(32);
  const auto range = time_range(request.query);
  if (!range) return std::unexpected(range.error());
  if (range->to - range->from > longest) return bad_field("to", "may be at most 32 days after from");
  const auto buckets = whole_number(request, "buckets", 1, 2000, 720);
  if (!buckets) return std::unexpected(buckets.error());
  const UtcTime::duration bucket = (range->to - range->from + UtcTime::duration(*buckets - 1)) / *buckets;

  json reply{{"bucket_ms", bucket.count()},
             {"spans", json::array()},
             {"out_of_reach", json::array()},
             {"motion", json::array()},
             {"activity", json::array()}};
  return archive::find_coverage(backend.archive.catalog(), camera, *range)
      .and_then([&](const archive::Coverage& coverage) {
        std::ranges::transform(coverage.spans, std::back_inserter(reply["spans"]), describe_span);
        for (const auto& [node, spans] : coverage.out_of_reach) {
          for (const TimeRange& span : spans)
            reply["out_of_reach"].emplace_back(describe_span(span))["node"] = node_name(backend, node);
        }
        return backend.database.activity(camera, *range, bucket);
      })
      .and_then([&](const std::vector<store::Activity>& activity) {
        for (const store::Activity& each : activity) {
          reply["activity"].push_back({{"time", format_rfc3339(each.time)},
                                       {"motion", each.motion},
                                       {"objects", each.objects},
                                       {"speech", each.speech},
                                       {"watchwords", each.watchwords}});
        }
        return store::motion_spans(backend.database, camera, *range, bucket);
      })
      .and_then([&](const std::vector<TimeRange>& motion) {
        std::ranges::transform(motion, std::back_inserter(reply["motion"]), describe_span);
        return backend.database.stars(camera, *range);
      })
      .transform([&](const std::vector<store::Star>& stars) {
        reply["stars"] = describe_stars(stars);
        return json_reply(reply);
      });
}

}  // namespace

json describe_recorder(const archive::RecorderStatus& status) {
  return {{"mode", config::record_mode_names.at(std::to_underlying(status.mode))},
          {"active", status.active},
          {"manual", status.manual},
          {"error", text_or_null(status.problem)}};
}

void add_recording_routes(Router& router, const Backend& backend, sched::Executor& history) {
  router.reply_on(history, "POST", "/api/v1/cameras/{id}/recording", std::bind_front(record_by_hand, backend, true));
  router.reply_on(history, "DELETE", "/api/v1/cameras/{id}/recording", std::bind_front(record_by_hand, backend, false));
  router.reply_on(history, "GET", "/api/v1/recordings",
                  [backend](const Call& call) { return reply_or_error(list_recordings(backend, call.request())); });
  router.reply_on(history, "GET", "/api/v1/cameras/{id}/timeline", [backend](const Call& call) {
    return reply_or_error(timeline(backend, call.names.at("id"), call.request()));
  });
  router.reply_on(history, "GET", "/api/v1/stars",
                  [backend](const Call& call) { return reply_or_error(list_stars(backend, call.request())); });
  router.reply_on(history, "POST", "/api/v1/stars", std::bind_front(add_star, backend));
  router.reply_on(history, "DELETE", "/api/v1/stars/{id}", std::bind_front(remove_star, backend));
  router.reply_on(history, "DELETE", "/api/v1/cameras/{id}/footage",
                  [backend](const Call& call) { return reply_or_error(delete_footage(backend, call)); });
  router.reply_on(history, "POST", "/api/v1/storage/confirm-deletion", [backend](const Call&) {
    return reply_or_error(backend.archive.storage().confirm_deletion().transform([] { return Response{204}; }));
  });
}

}  // namespace watchword::server
