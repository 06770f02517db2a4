#include "base/url.hpp"

#include <gtest/gtest.h>

#include <random>

namespace watchword {
namespace {

TEST(Url, IsCutIntoParts) {
  const auto url = parse_url("RTSP://admin:secret@[::1]:554/main?channel=1");
  ASSERT_TRUE(url);
  EXPECT_EQ(url->scheme, "rtsp");
  EXPECT_EQ(url->userinfo, "admin:secret");
  EXPECT_EQ(url->host, "[::1]:554");
  EXPECT_EQ(url->rest, "/main?channel=1");
  EXPECT_EQ(url->text(), "rtsp://admin:secret@[::1]:554/main?channel=1");
}

TEST(Url, PasswordMayBeTypedUnescaped) {
  for (const std::string password : {"p@ss", "p#ss", "p%ss", "p:ss", "p/ss", "p?ss", "p ss", "p\"ss", "@@"}) {
    const std::string text = "rtsp://admin:" + password + "@camera/main";
    EXPECT_EQ(parse_url(text)->userinfo, "admin:" + password);
    EXPECT_EQ(parse_url(text)->host, "camera");
    EXPECT_EQ(hide_passwords("cannot open " + text + " now"), "cannot open rtsp://admin:***@camera/main now");
  }
}

TEST(Url, AtSignInThePathIsNoLogin) { EXPECT_EQ(parse_url("http://camera/users/a@b")->host, "camera"); }

TEST(Url, OnlyNetworkAddressesAreCameras) {
  for (const char* text : {"rtsp://camera", "RTSPS://camera/a", "http://camera:80/a", "https://a:b@camera/"}) {
    EXPECT_TRUE(is_camera_url(text)) << text;
  }
  for (const char* text : {"", "clip.mp4", "file:///clip.mp4", "concat:a|b", "cache:http://camera", "rtsp://",
                           "rtsp:///a", "://camera", "http://camera/a\r\nHeader: b"}) {
    EXPECT_FALSE(is_camera_url(text)) << text;
  }
}

TEST(Url, PasswordsInThePathAndQueryAreHidden) {
  EXPECT_EQ(hide_url_password("rtsp://camera/user=admin&password=secret&channel=1"),
            "rtsp://camera/user=admin&password=***&channel=1");
  EXPECT_EQ(hide_url_password("http://camera/video?PWD=secret"), "http://camera/video?PWD=***");
  EXPECT_EQ(hide_url_password("http://relay/video?src=rtsp://admin:secret@camera/main"),
            "http://relay/video?src=rtsp://admin:***@camera/main");
}

TEST(Url, OnlyThePasswordIsHiddenInEachFormThatCamerasUse) {
  for (const std::string form :
       {"/user=admin_password={}_channel=1_stream=0.sdp", "/user=admin&password={}&channel=1", "/a?loginpas={}&b=1",
        "/a?u=admin&p={}", "/a?usr=admin&pw={}", "/0/admin:{}/main", "/live/admin/{}/1", "/user/me/password/{}",
        "/a?src=rtsp%3A%2F%2Fadmin%3A{}%40camera", "/a?src=x%3Fpassword%3D{}"}) {
    const auto with = [&](const std::string& password) {
      return "rtsp://camera" + std::string(form).replace(form.find("{}"), 2, password);
    };
    EXPECT_EQ(hide_url_password(with("Hun_ter2")), with("***"));
    EXPECT_EQ(hide_passwords("at " + with("Hun_ter2") + " now"), "at " + with("***") + " now");
  }
  EXPECT_EQ(hide_passwords("GET /a?pwd=hunter2 failed"), "GET /a?pwd=*** failed");
  for (const char* url : {"http://camera/admin/video.cgi", "http://camera/a?p=1", "rtsp://camera/00:11:22/main"})
    EXPECT_EQ(hide_url_password(url), url);
}

TEST(Url, EveryPasswordInATextIsHiddenAndNothingElseChanges) {
  EXPECT_EQ(hide_passwords(R"("rtsp://a:one@x/1" and rtsp://b:two@y/2,rtsp://c:three@z)"),
            R"("rtsp://a:***@x/1" and rtsp://b:***@y/2,rtsp://c:***@z)");
  for (const char* text : {"", "://", "see http://host:80/a or write to a@b", "rtsp://admin@camera/main"}) {
    EXPECT_EQ(hide_passwords(text), text);
  }
}

TEST(Url, PercentEncodingIsUndoneForAnyBytes) {
  EXPECT_EQ(percent_encode("a b/é~"), "a%20b%2F%C3%A9~");
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::string bytes(random() % 12, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    EXPECT_EQ(percent_decode(percent_encode(bytes)), bytes);
  }
}

TEST(Url, StrayPercentSignIsKept) {
  for (const char* text : {"%", "100%", "%4", "%zz", "%-1", "%4z"}) EXPECT_EQ(percent_decode(text), text);
}

TEST(Url, TargetIsCutBeforeItIsDecoded) {
  const RequestTarget target = parse_target("/./a%2Fb//c+d/100% é#?x=1&x=a+b%26=c?&flag&bad=%zz");
  EXPECT_EQ(target.path, (std::vector<std::string>{".", "a/b", "c+d", "100% é#"}));
  EXPECT_EQ(target.query, (decltype(target.query){{"x", "a b&=c?"}, {"flag", ""}, {"bad", "%zz"}}));
  EXPECT_TRUE(parse_target("/?").query.empty());
}

}  // namespace
}  // namespace watchword
