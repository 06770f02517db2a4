#include "alerts/service.hpp"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "alerts/webhook/poster.hpp"
#include "base/testing.hpp"
#include "infer/test_server.hpp"
#include "store/outbox.hpp"

namespace watchword::alerts {
namespace {

TEST(Webhooks, TheSignatureIsThatOfTheStandardsExample) {
  const auto settings = config::Configuration().patch_alerts(
      R"({"webhooks": {"a": {"url": "http://a.example", "secret": "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"}}})"_json);
  EXPECT_EQ(sign_webhook(settings.value().alerts().webhooks.at("a").key, "msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330,
                         R"({"test": 2432232314})"),
            "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
}

TEST(Webhooks, AnyPayloadIsQueuedOnceForANamedWebhook) {
  const testing::TemporaryFolder folder;
  const testing::TestServer receiver({.hang = true});
  const auto database = store::Database::open(folder.path()).value();
  const auto archive = archive::Archive::open(folder.path(), {}, *database, [] {}).value();
  nlohmann::json settings;
  settings["webhooks"]["jobs"] = {{"url", receiver.url()}, {"secret", "s"}};
  Service service(*database);
  camera::History history(*database, [](const std::string&) { return Result<>(); });
  camera::Fleet fleet(
      config::Configuration().patch_alerts(settings).value(), 1,
      [](auto&&...) -> Result<vision::LoadedDetector> { return fail(Fault::cancelled, "none is needed"); }, {},
      {.cameras_changed = [] {}}, *archive, history, {});
  service.start(fleet, "http://localhost/");

  EXPECT_TRUE(service.send_webhook("jobs", "7", "job.done", {{"text", "\xFF"}}));
  EXPECT_TRUE(service.send_webhook("jobs", "7", "job.done", {}));
  EXPECT_EQ(service.send_webhook("other", "7", "job.done", {}).error().fault, Fault::not_found);
  service.stop();

  store::Outbox outbox(*database);
  EXPECT_EQ(outbox.recent(9).value().size(), 1);
  const UtcTime soon = utc_now() + std::chrono::seconds(2);
  const auto payload = nlohmann::json::parse(outbox.claim("jobs", false, soon, soon).value().value().payload);
  EXPECT_EQ(payload["type"], "job.done");
  EXPECT_EQ(payload["data"]["text"], "\uFFFD");
}

}  // namespace
}  // namespace watchword::alerts
