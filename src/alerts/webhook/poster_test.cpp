#include "alerts/webhook/poster.hpp"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "config/configuration.hpp"

namespace watchword::alerts {
namespace {

TEST(Webhooks, TheSignatureIsThatOfTheStandardsExample) {
  const auto settings = config::Configuration().patch_alerts(
      R"({"webhooks": {"a": {"url": "http://a.example", "secret": "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"}}})"_json);
  EXPECT_EQ(sign_webhook(settings.value().alerts().webhooks.at("a").key, "msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330,
                         R"({"test": 2432232314})"),
            "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
}

}  // namespace
}  // namespace watchword::alerts
