#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "config/alert_settings.hpp"
#include "config/key_ring.hpp"
#include "config/stored_secrets.hpp"
#include "config/testing.hpp"

namespace watchword::config {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::SizeIs;

class StoredSecrets : public ConfigFile {
 protected:
  void SetUp() override {
    boxes = ring.exchange("", KeyRing::Need::key_to_encrypt).value();
    file = good(read(gate_with("password: filed")));
    changed = good(file.patch_camera("gate", {{"password", "hunter2 \"門\\"}, {"username", "me"}}));
    changed = good(changed.put_camera("yard", {{"url", "rtsp://admin:hunter2@yard/main"},
                                               {"analysis_url", "rtsp://yard/user=admin_password=hunter2_channel=1"}}));
    changed = good(changed.patch_alerts(R"({"mqtt": {"url": "me:hunter2@broker"},
        "webhooks": {"home": {"url": "https://home/hook?token=hunter2", "secret": "hunter2"}}})"_json));
  }

  std::string stored(const Configuration& configuration, const Cipher& cipher) const {
    return replace_secrets(configuration.saved_changes(), std::bind_front(&Cipher::encrypt, &cipher)).value();
  }

  KeyRing ring{folder() / "a.key"};
  std::string boxes;
  Configuration file;
  Configuration changed;
};

TEST_F(StoredSecrets, NeitherAPasswordNorItsFingerprintIsReadable) {
  const std::string text = stored(changed, ring.cipher());
  EXPECT_THAT(changed.saved_changes(), HasSubstr(sha256("\"filed\"")));
  EXPECT_THAT(text, Not(::testing::AnyOf(HasSubstr("hunter2"), HasSubstr(sha256("\"filed\"")))));
  EXPECT_EQ(ring.cipher().decrypt_json(text), changed.saved_changes());
  EXPECT_EQ(file.declared_fingerprint(), good(read(gate_with("password: other"))).declared_fingerprint());
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(ring.file()).permissions(), perms::owner_read | perms::owner_write);
}

TEST_F(StoredSecrets, WithoutTheKeyAllElseOpensAndNothingIsLost) {
  const Configuration locked = good(file.with_saved_changes(stored(changed, ring.cipher())));
  EXPECT_THAT(locked.locked_secrets(), SizeIs(4));
  EXPECT_THAT(locked.warnings(), SizeIs(0));
  EXPECT_EQ(gate(locked).source, (Source{"rtsp://camera/main"}));
  EXPECT_EQ(locked.find_camera("yard")->source.url, "rtsp://yard/main");
  EXPECT_EQ(locked.describe_camera("yard"), changed.describe_camera("yard").value());
  EXPECT_EQ(locked.describe_alerts(), changed.describe_alerts());
  EXPECT_THAT(good(locked.patch_camera("gate", {{"password", "typed"}})).locked_secrets(), SizeIs(3));

  const auto edit = [](const Configuration& before) {
    const Configuration sent_back = good(before.put_camera("yard", *before.describe_camera("yard")));
    return good(good(sent_back.patch_camera("gate", {{"enabled", false}})).patch_alerts(before.describe_alerts()));
  };
  KeyRing fresh(folder() / "b.key");
  ASSERT_TRUE(fresh.exchange(boxes, KeyRing::Need::key_to_encrypt));
  const Configuration found =
      good(file.with_saved_changes(ring.cipher().decrypt_json(stored(edit(locked), fresh.cipher()))));
  EXPECT_EQ(found.cameras(), edit(changed).cameras());
  EXPECT_EQ(found.alerts().webhooks, changed.alerts().webhooks);
  EXPECT_EQ(found.alerts().mqtt, changed.alerts().mqtt);
}

TEST_F(StoredSecrets, AClientCannotHaveOneDecrypted) {
  const nlohmann::json camera = {{"url", "rtsp://other/main"}, {"password", ring.cipher().encrypt("hunter2")}};
  EXPECT_THAT(bad(file.put_camera("other", camera)).message, HasSubstr("encrypted"));
}

TEST_F(StoredSecrets, ANodeGetsTheKeysOnlyFromOneThatHasThem) {
  KeyRing joining(folder() / "b.key");
  EXPECT_EQ(joining.exchange(boxes, KeyRing::Need::nothing), boxes);
  EXPECT_FALSE(std::filesystem::exists(joining.file()));
  boxes = joining.exchange(boxes, KeyRing::Need::key_file).value();
  EXPECT_THAT(joining.cipher().keys(), SizeIs(0));
  boxes = ring.exchange(boxes, KeyRing::Need::nothing).value();
  EXPECT_EQ(joining.exchange(boxes, KeyRing::Need::nothing), boxes);
  EXPECT_EQ(joining.cipher().keys(), ring.cipher().keys());
  EXPECT_THAT(boxes, Not(HasSubstr(to_hex(ring.cipher().keys()[0]))));

  EXPECT_THAT(KeyRing(write("cut.key", "abc")).exchange(boxes, KeyRing::Need::key_file).error().message,
              HasSubstr("too short"));
}

TEST_F(StoredSecrets, APasswordInAPathSurvivesAnEditAndNamesNoCamera) {
  const auto edited = changed.patch_camera("yard", {{"analysis_url", "rtsp://yard/user=admin_password=***_channel=2"}});
  EXPECT_EQ(good(edited).find_camera("yard")->source.analysis_url, "rtsp://yard/user=admin_password=hunter2_channel=2");
  for (const std::string path : {"/admin:hunter2", "/password/hunter2", "/pwd%3Dhunter2"})
    EXPECT_EQ(good(Configuration().with_sources({"rtsp://dvr" + path})).cameras()[0].id, "dvr");
}

}  // namespace
}  // namespace watchword::config
