// Stored events.
#include "events/describe.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {
namespace {

void read_event_query(Input& in, store::EventQuery& query) {
  in.query("camera", query.camera);
  in.query("label", query.label);
  in.query("from", query.from);
  in.query("to", query.to);
  in.limit(query.limit);
  in.query("cursor", query.cursor);
  query.among = in.caller().rights.cameras;
  in.query("type", query.type, {"One, or several with commas"});
  in.query("zone", query.zone);
  in.query("q", query.text, {"Words that were said; quotes make a phrase"});
}

struct FoundEvent {
  Json event;
  std::optional<UtcTime> match;
};

void describe_found_event(JsonObject& out, const FoundEvent& found) {
  out.name("FoundEvent");
  out.extend(found.event, events::describe_event);
  out.add_if(found.match.has_value(), "match", found.match.value_or(UtcTime()),
             "In a search: when the first word asked for was said");
}

void describe_event_page(JsonObject& out, const store::EventPage& page) {
  std::vector<FoundEvent> found;
  for (const events::Event& event : page.events) {
    found.push_back({to_json(event, events::describe_event)});
    if (page.matches.contains(event.id)) found.back().match = page.matches.at(event.id);
  }
  out.add("events", found, describe_found_event);
  out.add("next", text_or_null(page.next), "The next page's cursor");
}

}  // namespace

void add_event_routes(Router& router, const store::Database& database) {
  router.add(
      {"GET", "/api/v1/events", Right::login, On::database, "listEvents", "Events, newest first"}, read_event_query,
      [&](const Call&, const store::EventQuery& query) { return database.find_events(query); }, describe_event_page);
}

}  // namespace watchword::server
