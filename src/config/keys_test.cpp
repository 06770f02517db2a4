#include <nlohmann/json.hpp>
#include <sstream>

#include "config/file_schema.hpp"
#include "config/testing.hpp"

namespace watchword::config {
namespace {

using infer::Device;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Keys : public ConfigFile {};

TEST_F(Keys, TheReferencePageIsCurrent) {
  std::ostringstream page;
  page << std::ifstream(WATCHWORD_SOURCE_DIR "/docs/settings.md").rdbuf();
  EXPECT_TRUE(page.str() == settings_reference())
      << "docs/settings.md is stale; renew it with: ./run schema --format markdown > docs/settings.md";
}

TEST_F(Keys, EachModelsDeviceFollowsTheTopLevelUnlessItIsGiven) {
  const auto devices = [&](const std::string& yaml) {
    const Server server = good(read(yaml)).server();
    return std::pair(server.detector_device, server.speech.device);
  };
  EXPECT_EQ(devices(""), std::pair(Device::cpu, Device::cpu));
  EXPECT_EQ(devices("device: cuda\nspeech: {device: }"), std::pair(Device::cuda, Device::cuda));
  EXPECT_EQ(devices("detector: {device: cpu}\ndevice: CUDA"), std::pair(Device::cpu, Device::cuda));
  EXPECT_EQ(devices("device: cuda\nspeech: {device: cpu}"), std::pair(Device::cuda, Device::cpu));
  EXPECT_EQ(devices("detector: {device: cuda}"), std::pair(Device::cuda, Device::cpu));
  EXPECT_THAT(bad(read("speech: {device: gpu}")).message, HasSubstr("speech.device: must be cpu or cuda"));
}

TEST_F(Keys, TheDetectorsDeviceChangesOnlyInTheFileAndAtAStart) {
  const Configuration running = good(read("detector: {device: cuda}\n" + gate_with("")));
  EXPECT_FALSE(running.describe_detector().contains("device"));
  EXPECT_THAT(bad(running.patch_detector({{"device", "cpu"}})).message, HasSubstr("in the file"));
  EXPECT_EQ(good(running.patch_detector({{"model", "small"}})).server().detector_device, Device::cuda);
  EXPECT_EQ(bad(read(gate_with("detector: {device: cpu}"))).param, "cameras.gate.detector.device");

  const Configuration reloaded = good(running.reloaded(good(read(gate_with("")))));
  EXPECT_EQ(reloaded.server().detector_device, Device::cuda);
  EXPECT_THAT(reloaded.warnings(), ElementsAre("detector.device: its change takes effect at the next start"));
}

}  // namespace
}  // namespace watchword::config
