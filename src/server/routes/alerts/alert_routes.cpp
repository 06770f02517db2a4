#include <nlohmann/json.hpp>

#include "alerts/service.hpp"
#include "server/routes/replies.hpp"
#include "server/routes/routes.hpp"
#include "store/outbox.hpp"

namespace watchword::server {
namespace {

using nlohmann::json;

Response patch_alerts(camera::Fleet& fleet, const Call& call) {
  const auto changed = json_body(call.body).and_then([&](const json& patch) {
    return fleet.change([&](const config::Configuration& now) { return now.patch_alerts(patch); });
  });
  return changed ? json_reply((*changed)->configuration.describe_alerts()) : error_reply(changed.error());
}

Response list_deliveries(store::Database& database, const Call& call) {
  const auto found =
      page_size(call.request(), 100).and_then([&](int limit) { return store::Outbox(database).recent(limit); });
  if (!found) return error_reply(found.error());
  json deliveries = json::array();
  for (const store::Delivery& each : *found) {
    deliveries.push_back({{"id", each.message},
                          {"webhook", each.webhook},
                          {"rule", text_or_null(each.rule)},
                          {"event", each.event == 0 ? json() : json(each.event)},
                          {"created", format_rfc3339(each.created)},
                          {"state", each.state},
                          {"attempts", each.attempts},
                          {"next_attempt", text_or_null(each.next_attempt.transform(format_rfc3339).value_or(""))},
                          {"error", text_or_null(each.error)}});
  }
  return json_reply({{"deliveries", deliveries}});
}

void test_webhook(alerts::Service& service, const Call& call) {
  service.test_webhook(call.names.at("name"), [exchange = call.exchange](const Result<std::string>& fault) {
    exchange->respond(fault ? json_reply({{"ok", fault->empty()}, {"error", text_or_null(*fault)}})
                            : error_reply(fault.error()));
  });
}

}  // namespace

void add_alert_routes(Router& router, const Backend& backend, sched::Executor& changes, sched::Executor& history) {
  camera::Fleet& fleet = backend.fleet;
  alerts::Service& service = *backend.alerts;
  router.reply("GET", "/api/v1/alerts",
               [&](const Call&) { return json_reply(fleet.snapshot()->configuration.describe_alerts()); });
  router.reply_on(changes, "PATCH", "/api/v1/alerts", std::bind_front(patch_alerts, std::ref(fleet)));
  router.reply_on(history, "GET", "/api/v1/alerts/status", [&](const Call&) {
    const auto status = service.status();
    return status ? json_reply(*status) : error_reply(status.error());
  });
  router.reply_on(history, "GET", "/api/v1/alerts/deliveries",
                  std::bind_front(list_deliveries, std::ref(backend.database)));
  router.add("POST", "/api/v1/alerts/webhooks/{name}/test", std::bind_front(test_webhook, std::ref(service)));
}

}  // namespace watchword::server
