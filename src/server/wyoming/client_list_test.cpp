#include "server/wyoming/client_list.hpp"

#include <gtest/gtest.h>

namespace watchword::wyoming {
namespace {

TEST(ClientList, AdmitsLoopbackAndThoseNamed) {
  const std::vector<std::string> entries{"192.0.2.20", "172.30.32.0/23", "2001:db8::/32", "fe80::5"};
  const ClientList list = ClientList::parse(entries).value();
  for (const char* address : {"127.0.0.1", "::1", "::ffff:127.0.0.1", "192.0.2.20", "::ffff:192.0.2.20",
                              "172.30.33.255", "2001:db8:1::9", "fe80::5%eth0"}) {
    EXPECT_TRUE(list.admits(address)) << address;
  }
  for (const char* address : {"192.0.2.21", "172.30.34.0", "172.30.31.255", "2001:db9::1", "::2", "128.0.0.1", ""}) {
    EXPECT_FALSE(list.admits(address)) << address;
  }
}

TEST(ClientList, AllOfIpv4IsNoneOfIpv6) {
  const ClientList list = ClientList::parse(std::vector<std::string>{"0.0.0.0/0"}).value();
  EXPECT_TRUE(list.admits("203.0.113.7"));
  EXPECT_FALSE(list.admits("2001:db8::1"));
}

TEST(ClientList, NamesAnEntryThatIsNoAddress) {
  for (const std::string entry : {"homeassistant.local", "cafe", "10.0.0", "10.0.0.0/33", "10.0.0.0/", "::/-1"}) {
    const auto list = ClientList::parse(std::vector{entry});
    ASSERT_FALSE(list) << entry;
    EXPECT_TRUE(list.error().message.contains(entry));
  }
}

}  // namespace
}  // namespace watchword::wyoming
