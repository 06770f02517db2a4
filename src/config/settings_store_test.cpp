#include "config/settings_store.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

namespace watchword::config {
namespace {

struct SettingsStoreTest : ::testing::Test {
  static SettingsStore::Edit adding(const std::string& id) {
    return [id](const Configuration& now) { return now.put_camera(id, {{"url", "rtsp://127.0.0.1/" + id}}); };
  }

  std::optional<Configuration> saved_by_another;
  std::function<Result<>()> save = [] { return Result<>(); };
  SettingsStore store{Configuration(), [this](auto&&...) { return save(); },
                      [this](const Configuration&) { return std::exchange(saved_by_another, std::nullopt); }};
  std::vector<std::size_t> told;
  Subscription subscription =
      store.subscribe([this](const Configuration& now) { told.push_back(now.cameras().size()); });
};

TEST_F(SettingsStoreTest, SubscribersHearOfEachChangeUntilTheyLeave) {
  ASSERT_TRUE(store.change(adding("gate")));
  subscription.reset();
  ASSERT_TRUE(store.change(adding("yard")));
  EXPECT_THAT(told, ::testing::ElementsAre(1));
  EXPECT_EQ(store.current().cameras().size(), 2);
}

TEST_F(SettingsStoreTest, AChangeThatCannotBeSavedOrComesTooLateIsNotMade) {
  save = [] { return fail(Fault::unavailable, "full"); };
  EXPECT_FALSE(store.change(adding("gate")));
  save = [] { return Result<>(); };
  store.close();
  EXPECT_FALSE(store.change(adding("gate")));
  EXPECT_TRUE(told.empty() && store.current().cameras().empty());
}

TEST_F(SettingsStoreTest, AChangeIsMadeAgainOnTopOfAnotherNodes) {
  save = [this]() -> Result<> {
    if (!told.empty()) return {};
    saved_by_another = adding("yard")(Configuration()).value();
    return fail(Fault::conflict, "changed meanwhile");
  };
  ASSERT_TRUE(store.change(adding("gate")));
  EXPECT_THAT(told, ::testing::ElementsAre(1, 2));
}

}  // namespace
}  // namespace watchword::config
