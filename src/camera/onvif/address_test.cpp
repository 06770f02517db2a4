#include "camera/onvif/address.hpp"

#include <gtest/gtest.h>

namespace watchword::onvif {
namespace {

std::string url_of(std::string_view typed) { return read_endpoint(typed, {}).value().url; }

TEST(Address, IsTakenAsPeopleTypeIt) {
  EXPECT_EQ(url_of(" 192.168.1.9\n"), "http://192.168.1.9/onvif/device_service");
  EXPECT_EQ(url_of("camera:8000/"), "http://camera:8000/onvif/device_service");
  EXPECT_EQ(url_of("HTTPS://camera/#/login"), "https://camera/onvif/device_service");
  EXPECT_EQ(url_of("http://camera/onvif/services"), "http://camera/onvif/services");
  EXPECT_EQ(url_of("fd00::9"), "http://[fd00::9]/onvif/device_service");
  EXPECT_EQ(url_of("[fd00::9]:8000"), "http://[fd00::9]:8000/onvif/device_service");
}

TEST(Address, GivesUpItsLoginUnlessAnotherIsGiven) {
  EXPECT_EQ(read_endpoint("me:p@ss%21@camera", {}).value(), (Endpoint{url_of("camera"), {"me", "p@ss!"}}));
  EXPECT_EQ(read_endpoint("me:old@camera", {"", "new"}).value().login, (Login{"me", "new"}));
}

TEST(Address, RefusesWhatNamesNoCamera) {
  for (const char* typed :
       {"", "http://", "a b", "camera:0", "camera:65536", "camera:x", "file:///a", "rtsp://camera"}) {
    EXPECT_FALSE(read_endpoint(typed, {})) << typed;
  }
  EXPECT_FALSE(read_endpoint("camera", {"me\r\nX: y", "password"}));
}

TEST(Address, AServiceStaysAtTheHostThatWasReached) {
  const std::string reached = "https://outside:9000/device";
  EXPECT_EQ(service_url(reached, "http://10.0.0.2:80/device", "http://10.0.0.2:80/ptz"), "https://outside:9000/ptz");
  EXPECT_EQ(service_url(reached, "http://10.0.0.2/device", "http://elsewhere/ptz"), "https://outside:9000/ptz");
  EXPECT_EQ(service_url(reached, "http://10.0.0.2/device", "http://10.0.0.2:81/ptz"), "https://outside:81/ptz");
  EXPECT_EQ(service_url(reached, "http://10.0.0.2/device", ""), "");
  EXPECT_EQ(at_host("outside", "rtsp://me:secret@10.0.0.2:8554/main?a=1"), "rtsp://outside:8554/main?a=1");
}

}  // namespace
}  // namespace watchword::onvif
