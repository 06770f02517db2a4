// The alerts' settings, and how their delivery fares.
#include "alerts/rules.hpp"
#include "alerts/service.hpp"
#include "base/text.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {
namespace {

void read_alerts_patch(Input& in, Json& patch) { in.settings(patch, "AlertsPatch"); }
void read_delivery_limit(Input& in, int& limit) { in.limit(limit = 100); }

void describe_broker(JsonObject& out, const alerts::Status::Broker& broker) {
  out.add("connected", broker.connection.connected);
  out.add("error", text_or_null(broker.connection.error));
  out.add("topic", broker.topic, "What this node's topics start with");
}

void describe_webhook(JsonObject& out, const store::WebhookRecord& record) {
  out.add("pending", record.pending);
  out.add("last_error", text_or_null(record.last_error), "Of the latest attempt or test");
  out.add("last_success", record.last_success);
}

void describe_rule(JsonObject& out, const alerts::RuleStatus& rule) {
  out.add("fired", rule.fired);
  out.add("suppressed", rule.suppressed);
  out.add("last_fired", rule.last_fired);
  out.add("on_schedule", rule.on_schedule);
  out.add("problem", text_or_null(rule.problem), "What it asks for that its cameras never report");
}

void describe_alert_status(JsonObject& out, const alerts::Status& status) {
  out.name("AlertStatus");
  out.add("time_zone", status.time_zone, "Of the schedules that name none");
  out.add("devices", status.devices, "How many have notifications on");
  out.add("mqtt", status.broker, describe_broker);
  out.add("webhooks", status.webhooks, describe_webhook);
  out.add("rules", status.rules, describe_rule);
}

void describe_delivery(JsonObject& out, const store::Delivery& delivery) {
  static constexpr std::array<std::string_view, 3> states{"pending", "delivered", "failed"};
  out.name("Delivery");
  out.add("id", delivery.message, "The webhook-id that the receiver sees");
  out.add("webhook", trim(delivery.webhook), "Or \"device\" and an id, for Web Push");
  out.add("rule", text_or_null(delivery.rule));
  out.add_or_null(delivery.event != 0, "event", delivery.event);
  out.add("created", delivery.created);
  out.add("state", Choice{delivery.state, states});
  out.add("attempts", delivery.attempts);
  out.add("next_attempt", delivery.next_attempt);
  out.add("error", text_or_null(delivery.error));
}

void describe_deliveries(JsonObject& out, const std::vector<store::Delivery>& deliveries) {
  out.add("deliveries", deliveries, describe_delivery);
}

void describe_test(JsonObject& out, const std::string& fault) {
  out.add("ok", fault.empty(), "Whether the receiver took it");
  out.add("error", text_or_null(fault));
}

Result<Json> patch_alerts(config::SettingsStore& settings, const Call& /*call*/, const Json& patch) {
  return settings.change([&](const config::Configuration& now) { return now.patch_alerts(patch); })
      .transform(&config::Configuration::describe_alerts);
}

std::function<void(const Result<std::string>&)> answer_test(const Call& call) {
  return [exchange = call.exchange](const Result<std::string>& fault) {
    exchange->respond(fault ? json_reply(to_json(*fault, describe_test)) : error_reply(fault.error()));
  };
}

void test_webhook(alerts::Service& service, const Call& call) {
  service.test_webhook(call.names.at("name"), answer_test(call));
}

void read_endpoint(Input& in, std::string& endpoint) {
  in.body("endpoint", endpoint, {.about = "As the browser's PushSubscription has it", .required = true, .most = 2000});
}

void read_device(Input& in, alerts::Device& device) {
  read_endpoint(in, device.endpoint);
  in.body("p256dh", device.p256dh, {.about = "The browser's public key, in base64url", .required = true, .most = 100});
  in.body("auth", device.auth, {.about = "Its secret, in base64url", .required = true, .most = 100});
}

void describe_push_key(JsonObject& out, const std::string& key) {
  out.add("key", key, "The applicationServerKey, in base64url");
}

void add_push_routes(Router& router, alerts::Service& alerts) {
  router.add(
      {"GET", "/api/v1/push", Right::login, On::database, "getPushKey",
       "What a browser needs to subscribe to Web Push"},
      [&](const Call&) { return alerts.push_key(); }, describe_push_key);
  router.add(
      {"PUT", "/api/v1/push/subscription", Right::login, On::changes, "subscribeDevice",
       "Send a device the alerts of the caller's cameras"},
      read_device,
      [&](const Call& call, const alerts::Device& device) { return alerts.subscribe(device, call.request().caller); },
      no_content);
  router.add(
      {"POST", "/api/v1/push/unsubscribe", Right::login, On::changes, "unsubscribeDevice", "Send it no more"},
      read_endpoint,
      [&](const Call& call, const std::string& endpoint) {
        return alerts.unsubscribe(endpoint, call.request().caller);
      },
      no_content);
  router.add(
      {"POST", "/api/v1/push/test", Right::login, On::network, "testDevice",
       "Send one of the caller's devices a test, and wait up to 15 s for its push service"},
      read_endpoint,
      [&](const Call& call, const std::string& endpoint) {
        alerts.test_device(endpoint, call.request().caller, answer_test(call));
      },
      describe_test);
}

}  // namespace

void add_alert_routes(Router& router, config::SettingsStore& settings, alerts::Service& alerts,
                      store::Database& database) {
  router.add(
      {"GET", "/api/v1/alerts", Right::owner, On::network, "getAlerts",
       "The rules, webhooks and broker, without secrets"},
      [&](const Call&) { return settings.current().describe_alerts(); }, settings_reply("Alerts"));
  router.add({"PATCH", "/api/v1/alerts", Right::owner, On::changes, "patchAlerts", "Change them, at once"},
             read_alerts_patch, std::bind_front(patch_alerts, std::ref(settings)), settings_reply("Alerts"));
  router.add(
      {"GET", "/api/v1/alerts/status", Right::owner, On::database, "getAlertStatus",
       "How each rule, each webhook and the broker fare"},
      [&](const Call&) { return alerts.status(); }, describe_alert_status);
  router.add(
      {"GET", "/api/v1/alerts/deliveries", Right::owner, On::database, "listDeliveries",
       "The webhooks' outbox, newest first"},
      read_delivery_limit, [&](const Call&, int limit) { return store::Outbox(database).recent(limit); },
      describe_deliveries);
  router.add({"POST", "/api/v1/alerts/webhooks/{name}/test", Right::owner, On::network, "testWebhook",
              "Post one test message, and wait up to 15 s for the answer"},
             std::bind_front(test_webhook, std::ref(alerts)), describe_test);
  add_push_routes(router, alerts);
}

}  // namespace watchword::server
