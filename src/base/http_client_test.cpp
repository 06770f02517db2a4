#include "base/http_client.hpp"

#include <gmock/gmock.h>

#include "base/test_server.hpp"
#include "base/testing.hpp"
#include "base/url.hpp"

namespace watchword {
namespace {

using testing::TestServer;

TEST(HttpClient, GivesTheStatusTheHeadersAndTheBody) {
  const TestServer server(
      {"HTTP/1.1 429 Slow down\r\nRetry-After: 7\r\nDate: Thu, 01 Jan 1970 00:01:00 GMT\r\n\r\nlater"});
  const HttpReply reply = HttpClient().perform({.url = server.url(), .headers = {"X-Note: 1"}, .max_reply_bytes = 5});
  EXPECT_FALSE(reply.failure);
  EXPECT_EQ(reply.status, 429);
  EXPECT_EQ(reply.headers.at("retry-after"), "7");
  EXPECT_EQ(reply.retry_after, std::chrono::seconds(7));
  EXPECT_EQ(to_epoch_ms(reply.date.value()), 60'000);
  EXPECT_EQ(reply.body, "later");
  EXPECT_THAT(server.requests(), ::testing::ElementsAre(::testing::HasSubstr("X-Note: 1\r\n")));
}

TEST(HttpClient, BracesInAnAddressAreSentAsTyped) {
  const TestServer server(TestServer::ok(""));
  const std::string target = "/hook?m={{.data.summary}}&n=%7B%7B";
  EXPECT_TRUE(is_camera_url(server.url() + target));
  EXPECT_EQ(HttpClient().perform({.url = parse_url(server.url() + target)->text()}).status, 200);
  EXPECT_THAT(server.requests(), ::testing::ElementsAre(::testing::StartsWith("GET " + target + " ")));
}

TEST(HttpClient, ReplyPastTheLimitIsCutOffAndKeepsItsStatus) {
  const TestServer server(TestServer::ok("123456"));
  const HttpReply reply = HttpClient().perform({.url = server.url(), .max_reply_bytes = 5});
  EXPECT_EQ(reply.failure, HttpFailure::too_large);
  EXPECT_EQ(reply.status, 200);
}

TEST(HttpClient, RedirectIsFollowedOnlyWhenAsked) {
  const TestServer target(TestServer::ok(""));
  const TestServer server(TestServer::redirect(target.url()));
  EXPECT_EQ(HttpClient().perform({.url = server.url()}).status, 302);
  EXPECT_TRUE(target.requests().empty());
  EXPECT_EQ(HttpClient().perform({.url = server.url(), .follow_redirects = true}).status, 200);
}

TEST(HttpClient, SpeaksNothingButHttp) {
  const testing::TemporaryFolder folder;
  const HttpReply reply = HttpClient().perform({.url = "file://" + folder.path().string(), .max_reply_bytes = 100});
  EXPECT_EQ(reply.failure, HttpFailure::not_http);
}

TEST(HttpClient, StopCancelsACallThatGetsNoAnswer) {
  const TestServer server({.bytes = "HTTP/1.1 200 OK\r\n\r\nhalf", .hang = true});
  std::stop_source stop;
  const auto stop_at_the_first_piece = [&](std::string_view, std::uint64_t) { return stop.request_stop(); };
  const HttpCall call{.url = server.url(), .max_reply_bytes = 100, .receive = stop_at_the_first_piece};
  EXPECT_EQ(HttpClient().perform(call, stop.get_token()).failure, HttpFailure::cancelled);
}

}  // namespace
}  // namespace watchword
