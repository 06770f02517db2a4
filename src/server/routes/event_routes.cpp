#include <nlohmann/json.hpp>

#include "server/routes/replies.hpp"
#include "server/routes/routes.hpp"
#include "server/routes/time_fields.hpp"

namespace watchword::server {
namespace {

Result<store::EventQuery> event_query(const Request& request) {
  const auto from = optional_time(request.query, "from");
  if (!from) return std::unexpected(from.error());
  const auto to = optional_time(request.query, "to");
  if (!to) return std::unexpected(to.error());
  return page_size(request, store::EventQuery().limit).transform([&](int limit) {
    return store::EventQuery{.camera = field(request.query, "camera"),
                             .type = field(request.query, "type"),
                             .label = field(request.query, "label"),
                             .zone = field(request.query, "zone"),
                             .text = field(request.query, "q"),
                             .from = *from,
                             .to = *to,
                             .limit = limit,
                             .cursor = field(request.query, "cursor"),
                             .among = request.caller.rights.cameras};
  });
}

Response list_events(const store::Database& database, const Call& call) {
  const auto page = event_query(call.request()).and_then(std::bind_front(&store::Database::find_events, &database));
  if (!page) return error_reply(page.error());
  auto events = nlohmann::json::array();
  for (const store::Event& event : page->events) events.push_back(store::to_json(event));
  return json_reply({{"events", events}, {"next", text_or_null(page->next)}});
}

std::vector<std::string> cameras_followed(const camera::Fleet& fleet, const std::string& wanted,
                                          const access::Rights& rights) {
  std::vector<std::string> ids;
  for (const auto snapshot = fleet.snapshot(); const auto& camera : snapshot->cameras) {
    if (wanted.empty() ? rights.sees(camera->id()) : camera->id() == wanted) ids.push_back(camera->id());
  }
  return ids;
}

using FollowOtherNodes = std::function<void(const std::shared_ptr<SendQueue>&, const Request&)>;

void follow_live(const Backend& backend, const FollowOtherNodes& follow_other_nodes, const Call& call) {
  const bool for_node = call.request().from_node;
  if (!call.request().wants_websocket && !for_node)
    return call.exchange->respond(error_reply(400, "this route is a WebSocket"));
  const auto history = whole_number(call.request(), "history", 0, 1, 0);
  if (!history) return call.exchange->respond(error_reply(history.error()));
  const auto tuning = whole_number(call.request(), "tuning", 0, 1, 0);
  if (!tuning) return call.exchange->respond(error_reply(tuning.error()));
  if (*tuning == 1 && !call.rights().is_admin())
    return call.exchange->respond(error_reply(403, "tuning needs an admin"));
  const std::string camera = field(call.request().query, "camera");
  const auto queue = for_node ? call.exchange->stream({200, "text/plain"}) : call.exchange->accept_websocket();
  if (for_node) queue->send_as_lines();
  if (*history == 1) backend.feed.replay(*queue, cameras_followed(backend.fleet, camera, call.rights()));
  backend.feed.subscribe(queue, camera, call.rights(), *tuning == 1);
  if (follow_other_nodes && !for_node) follow_other_nodes(queue, call.request());
}

}  // namespace

void add_event_routes(Router& router, const Backend& backend, sched::Executor& history,
                      FollowOtherNodes follow_other_nodes) {
  const auto database = std::cref(backend.database);
  router.reply_on(history, "GET", "/api/v1/events", std::bind_front(list_events, database));
  router.add("GET", "/api/v1/live", std::bind_front(follow_live, backend, std::move(follow_other_nodes)));
}

}  // namespace watchword::server
