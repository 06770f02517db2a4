// Visits, what each account has seen of them, and the way for a doorbell to raise one.
#include "events/describe.hpp"
#include "server/routes/history/past_pictures.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {
namespace {

void read_visit_query(Input& in, store::VisitQuery& query) {
  in.query("camera", query.camera);
  in.query("label", query.label);
  in.query("zone", query.zone);
  in.query("severity", query.severity, {.choices = events::severity_names});
  in.query("from", query.from, {"It starts at or after this"});
  in.query("to", query.to, {"It starts before this"});
  in.query("q", query.text, {"Words that were said; quotes make a phrase"});
  in.query("unseen", query.unseen, {"Only those that the caller has not seen"});
  in.limit(query.limit);
  in.query("cursor", query.cursor);
  query.among = in.caller().rights.cameras;
  query.account = in.caller().account;
}

void read_visit_id(Input& in, std::int64_t& id) { in.read(Place::path, "id", id); }

void read_seen_mark(Input& in, std::optional<UtcTime>& as_of) {
  in.allow_no_body();
  in.body("as_of", as_of, {"That of the page which was looked at, so that newer visits stay unseen. Default: now"});
}

struct Trigger {
  std::string name = "doorbell";
};

void read_trigger(Input& in, Trigger& trigger) {
  in.allow_no_body();
  in.allow_other_keys();  // A doorbell sends what its maker chose.
  in.query("name", trigger.name, {"For a device that can send no body"});
  in.body("name", trigger.name, {"What was set off"});
}

struct ReviewedVisit {
  events::Visit visit;
  bool seen = false;
};

void describe_reviewed_visit(JsonObject& out, const ReviewedVisit& reviewed) {
  out.name("ReviewedVisit");
  out.extend(to_json(reviewed.visit, events::describe_visit), events::describe_visit);
  out.add("seen", reviewed.seen, "By the caller. It is false again when activity becomes an alert");
}

std::vector<ReviewedVisit> reviewed_visits(const store::VisitPage& page) {
  std::vector<ReviewedVisit> visits;
  visits.reserve(page.visits.size());
  for (const events::Visit& visit : page.visits) visits.push_back({visit, page.seen.contains(visit.id)});
  return visits;
}

void describe_visit_page(JsonObject& out, const store::VisitPage& page) {
  out.add("visits", reviewed_visits(page), describe_reviewed_visit);
  out.add("next", text_or_null(page.next), "The next page's cursor");
  out.add("as_of", page.as_of, "For marking all as seen");
}

}  // namespace

void add_visit_routes(Router& router, const Records& records) {
  const store::Visits visits(records.database);
  router.add(
      {"GET", "/api/v1/visits", Right::login, On::database, "listVisits", "Visits by their starts, newest first"},
      read_visit_query, [visits](const Call&, const store::VisitQuery& query) { return visits.find(query); },
      describe_visit_page);
  router.add(
      {"GET", "/api/v1/visits/{id}", Right::login, On::database, "getVisit", "One visit"}, read_visit_id,
      [visits, records](const Call& call, std::int64_t id) {
        return visible_visit(records, call, id)
            .and_then([&](const events::Visit&) { return visits.find_one(id, call.request().caller.account); })
            .transform([](const store::VisitPage& page) { return reviewed_visits(page).front(); });
      },
      describe_reviewed_visit);
  router.add(
      {"PUT", "/api/v1/visits/{id}/seen", Right::login, On::database, "markVisitSeen",
       "The caller has seen this visit"},
      read_visit_id,
      [visits, records](const Call& call, std::int64_t id) {
        return visible_visit(records, call, id).and_then([&](const events::Visit&) {
          return visits.mark_seen(call.request().caller.account, id);
        });
      },
      no_content);
  router.add(
      {"PUT", "/api/v1/seen", Right::login, On::database, "markAllSeen", "The caller has seen all visits"},
      read_seen_mark,
      [visits](const Call& call, std::optional<UtcTime> as_of) {
        return visits.mark_all_seen(call.request().caller.account, as_of);
      },
      no_content);
  router.add(
      live({"POST", "/api/v1/cameras/{id}/visits", Right::camera_admin, On::queries, "triggerVisit",
            "A doorbell or sensor raises a visit, or joins the one that lasts"}),
      read_trigger,
      [&fleet = records.fleet](const Call& call, const Trigger& trigger) {
        return fleet.snapshot()->find(call.id()).and_then(
            [&](const auto& camera) { return camera->trigger(trigger.name); });
      },
      no_content);
}

}  // namespace watchword::server
