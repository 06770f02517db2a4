#include "config/webhooks.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "config/configuration.hpp"
#include "config/stored_secrets.hpp"

namespace watchword::config {
namespace {

Result<Configuration> with_webhooks(const Configuration& before, const char* webhooks) {
  return before.patch_alerts({{"webhooks", nlohmann::json::parse(webhooks)}});
}

TEST(WebhookBody, IsEscapedForItsContentType) {
  const auto filled = [](const char* type) {
    return fill_body({.headers = {{"content-TYPE", type}}, .body = "[{{ words }}]"},
                     [](std::string_view) { return "\"<{{id}}&\n"; });
  };
  EXPECT_EQ(filled("application/json"), R"([\"<{{id}}&\n])");
  EXPECT_EQ(filled("application/x-www-form-urlencoded"), "[%22%3C%7B%7Bid%7D%7D%26%0A]");
  EXPECT_EQ(filled("text/xml"), "[&#34;&#60;{{id}}&#38;\n]");
  EXPECT_EQ(filled("text/plain"), "[\"<{{id}}&\n]");
}

TEST(WebhookSettings, WhatCannotWorkIsRefusedByItsKey) {
  for (const auto& [webhooks, key] : {std::pair{R"({"a": {"url": "http://a/", "body": "{\"a\": {{title}}}"}})", "body"},
                                      {R"({"a": {"url": "http://a/", "body": "\"{{titel}}\""}})", "body"},
                                      {R"({"a": {"url": "http://a/", "headers": {"X: y": "z"}}})", "headers.X: y"},
                                      {R"({"a": {"preset": "ntfy", "url": "http://a/"}})", "url"},
                                      {R"({"a": {"preset": "telegram", "token": "1:a"}})", "chat"}}) {
    EXPECT_EQ(with_webhooks({}, webhooks).error().param, std::string("webhooks.a.") + key);
  }
}

TEST(WebhookSettings, SecretsAreNotShownOrStoredReadablyOrSentElsewhere) {
  const Configuration made = with_webhooks({}, R"({"a": {"url": "http://a/", "headers": {"X-Key": "hunter2"}},
      "d": {"preset": "discord", "url": "https://d/api/webhooks/1/hunter2?thread_id=2"},
      "t": {"preset": "telegram", "token": "1:hunter2", "chat": "5"}})")
                                 .value();
  const auto hidden = ::testing::Not(::testing::HasSubstr("hunter2"));
  EXPECT_THAT(made.describe_alerts().dump(), hidden);
  EXPECT_THAT(replace_secrets(made.saved_changes(), [](std::string_view) { return "x"; }).value(), hidden);
  EXPECT_EQ(made.patch_alerts(made.describe_alerts())->alerts().webhooks, made.alerts().webhooks);
  EXPECT_EQ(with_webhooks(made, R"({"a": {"url": "http://b/"}})").error().param, "webhooks.a.headers");
  EXPECT_EQ(with_webhooks(made, R"({"t": {"url": "http://b/"}})").error().param, "webhooks.t.token");
  EXPECT_EQ(with_webhooks(made, R"({"a": {"headers": {"Y": "z"}}})")->alerts().webhooks.at("a").headers.size(), 1U);
}

}  // namespace
}  // namespace watchword::config
