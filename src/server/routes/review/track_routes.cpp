// Finished tracks.
#include "events/describe.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {
namespace {

void read_track_query(Input& in, store::EventQuery& query) {
  in.query("camera", query.camera);
  in.query("label", query.label);
  in.query("from", query.from);
  in.query("to", query.to);
  in.limit(query.limit);
  in.query("cursor", query.cursor);
  query.among = in.caller().rights.cameras;
}

void describe_track_page(JsonObject& out, const store::EventPage& page) {
  out.add("tracks", page.events, events::describe_track);
  out.add("next", text_or_null(page.next), "The next page's cursor");
}

}  // namespace

void add_track_routes(Router& router, const Records& records, search::Describer& /*describer*/) {
  router.add(
      {"GET", "/api/v1/tracks", Right::login, On::history, "listTracks", "Finished tracks by their ends, newest first"},
      read_track_query,
      [records](const Call&, const store::EventQuery& query) { return records.database.find_tracks(query); },
      describe_track_page);
}

}  // namespace watchword::server
