#include "access/gate.hpp"

#include <gmock/gmock.h>

#include "access/logins.hpp"
#include "base/testing.hpp"
#include "store/database.hpp"

namespace watchword::access {
namespace {

using namespace std::chrono_literals;

class GateTest : public ::testing::Test {
 protected:
  void edit_guest(const std::function<void(User&)>& edit) {
    ASSERT_TRUE(accounts.change([&](AccountList& list) {
      std::ignore = list.add({"guest", {Role::viewer}});
      return list.edit("guest").transform([&](User* user) { edit(*user); });
    }));
  }

  testing::TemporaryFolder folder;
  std::unique_ptr<store::Database> database = store::Database::open(folder.path()).value();
  Accounts accounts{*database};
  Gate gate{"", accounts};
};

TEST_F(GateTest, IsOpenOnlyOnLoopbackAndWithNoAccount) {
  EXPECT_EQ(gate.identify({}), Caller());
  EXPECT_FALSE(gate.identify({.on_loopback = false}));
  EXPECT_FALSE(gate.check_exposure("it"));
  edit_guest([](User&) {});
  EXPECT_FALSE(gate.identify({}));
  EXPECT_TRUE(gate.check_exposure("it"));
}

TEST_F(GateTest, ASessionEndsWithItsLifetime) {
  const UtcTime now = utc_now();
  std::string secret;
  edit_guest([&](User& user) { secret = user.add_session(now); });
  const Credentials cookie{.cookies = "other=1; " + accounts.snapshot()->list.cookie_name + "=" + secret};
  EXPECT_EQ(gate.identify(cookie, now + Session::lifetime - 1s).value().max_priority, sched::Priority::normal);
  EXPECT_FALSE(gate.identify(cookie, now + Session::lifetime));
}

TEST_F(GateTest, ATokenCarriesItsLimits) {
  std::string secret;
  edit_guest([&](User& user) {
    secret = user.add_token({.max_priority = sched::Priority::low, .requests_per_minute = 3}, utc_now()).value();
  });
  const Caller caller = gate.identify({"bearer  " + secret}).value();
  EXPECT_EQ(caller.max_priority, sched::Priority::low);
  const MonoTime now = mono_now();
  for (int count = 0; count < 3; ++count) EXPECT_TRUE(gate.charge(caller, now));
  EXPECT_EQ(gate.charge(caller, now).error().retry_after, 20s);
  EXPECT_TRUE(gate.charge(caller, now + 20s));
  EXPECT_FALSE(gate.charge(caller, now + 20s));
}

TEST_F(GateTest, AnAccountWhoseLastCameraIsRevokedSeesNone) {
  std::string secret;
  edit_guest([&](User& user) {
    user.rights.cameras = {"gate", "yard"};
    secret = user.add_token({}, utc_now()).value();
  });
  ASSERT_TRUE(accounts.change([](AccountList& list) { return list.add({"owner"}); }));
  ASSERT_TRUE(accounts.revoke_camera("gate"));
  EXPECT_EQ(gate.identify({"Bearer " + secret}).value().rights.cameras, CameraSet{"yard"});
  ASSERT_TRUE(Accounts(*database).revoke_camera("yard"));
  ASSERT_TRUE(accounts.refresh());
  EXPECT_EQ(gate.identify({"Bearer " + secret}).value().rights.cameras, CameraSet());
  EXPECT_TRUE(accounts.snapshot()->list.find("owner")->rights.is_owner());

  const auto revision = database->settings_revision();
  ASSERT_TRUE(accounts.revoke_camera("yard"));
  EXPECT_EQ(database->settings_revision().value(), revision.value());
}

TEST_F(GateTest, ALaterAccountOfTheSameNameIsAnother) {
  const auto account = [&] {
    std::string secret;
    edit_guest([&](User& user) { secret = user.add_token({}, utc_now()).value(); });
    return gate.identify({"Bearer " + secret}).value().account;
  };
  const std::string first = account();
  EXPECT_EQ(account(), first);
  ASSERT_TRUE(accounts.change([](AccountList& list) { return list.remove("guest"); }));
  EXPECT_NE(account(), first);
}

TEST(Rights, CoverOnlyWhatIsNoWider) {
  const Rights gate_viewer{Role::viewer, CameraSet{"gate"}};
  EXPECT_TRUE(Rights().covers(gate_viewer));
  EXPECT_TRUE((Rights{Role::admin, CameraSet{"gate", "yard"}}).covers(gate_viewer));
  EXPECT_FALSE(gate_viewer.covers({Role::viewer}));
  EXPECT_FALSE(gate_viewer.covers({Role::admin, CameraSet{"gate"}}));
  EXPECT_FALSE(gate_viewer.covers({Role::viewer, CameraSet{"yard"}}));
}

TEST_F(GateTest, ChangesFromManyProcessesAreAllKept) {
  std::vector<std::jthread> writers;
  for (const std::string name : {"a", "b", "c", "d"}) {
    writers.emplace_back([&, name] {
      EXPECT_TRUE(Accounts(*database).change([&](AccountList& list) { return list.add({name}); }));
      EXPECT_TRUE(accounts.refresh());
    });
  }
  writers.clear();
  EXPECT_THAT(accounts.snapshot()->list.users, ::testing::SizeIs(4));
}

TEST_F(GateTest, AListThatCannotBeReadOpensNothing) {
  edit_guest([](User&) {});
  for (const char* text : {"{", R"({"version": 2})"}) {
    ASSERT_TRUE(database->update_setting("accounts", [&](auto&&) { return std::string(text); }));
    EXPECT_FALSE(accounts.refresh());
    EXPECT_FALSE(gate.identify({}));
  }
}

TEST(AccountList, ReadsItsFirstFormat) {
  const AccountList list =
      AccountList::parse(R"({"version": 1, "cookie": "c", "users": [{"name": "Zoë", "role": "viewer",
      "cameras": ["gate"], "password": "p", "sessions": [{"hash": "s", "expires": 5}], "tokens": [{"id": "i",
      "hash": "t", "label": "l", "max_priority": "high", "requests_per_minute": 7, "created": 3}]}]})")
          .value();
  const User* user = list.find("ZOE\u0308 ");
  ASSERT_NE(user, nullptr);
  EXPECT_EQ(user->rights, (Rights{Role::viewer, CameraSet{"gate"}}));
  EXPECT_EQ(user->tokens.at(0).max_priority, sched::Priority::high);
  EXPECT_EQ(AccountList::parse(list.text()).value().text(), list.text());
}

TEST(Logins, OneAddressCannotTryManyNamesAndManyAddressesCannotTryOne) {
  const MonoTime now = mono_now();
  Logins logins;
  int names = 0;
  int addresses = 0;
  for (int number = 0; number < 500; ++number) {
    names += logins.begin({"192.0.2.1", std::to_string(number)}, now) ? 1 : 0;
    addresses += logins.begin({std::to_string(number), "owner"}, now) ? 1 : 0;
  }
  EXPECT_EQ(names, 30);
  EXPECT_EQ(addresses, 100);
}

TEST(Throttle, AFloodOfKeysDoesNotFreeOneThatIsHeld) {
  const MonoTime now = mono_now();
  Throttle throttle;
  while (throttle.take("held", {5, 30s}, now) == 0s) {
  }
  for (std::size_t number = 0; number < 2 * Throttle::most_keys; ++number)
    throttle.take(std::to_string(number), {5, 30s}, now);
  EXPECT_GT(throttle.take("held", {5, 30s}, now), 0s);
}

}  // namespace
}  // namespace watchword::access
