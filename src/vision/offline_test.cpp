#include "vision/offline.hpp"

#include <gmock/gmock.h>

#include "base/testing.hpp"
#include "media/libraries.hpp"
#include "media/video_reader.hpp"
#include "vision/detect/load_detector.hpp"

namespace watchword::vision {
namespace {

TEST(Offline, FollowsTheThreePeopleAtTheStartOfTheStreetClip) {
  REQUIRE_SHARED_DATA();
  media::prepare_libraries();
  const auto data = watchword::testing::shared_data();
  const auto model = load_detector(infer::ModelStore(data / "models"), "yolox-nano");
  auto video = media::VideoReader::open(data / "video/pets09-s2l1.avi");
  ASSERT_TRUE(model && video);
  const Detector* detector = model->detector.get();

  Analyzer analyzer({}, {detector->traits(), detector->traits()});
  std::vector<std::string> labels;
  for (int frame = 0; frame < 12; ++frame) {
    const auto analysis = analyze_and_detect(analyzer, video->next().value().value(), detector, detector);
    ASSERT_TRUE(analysis);
    for (const events::Event& event : analysis->events) {
      if (event.type == events::Type::object_start) labels.push_back(event.track->label);
    }
  }
  EXPECT_THAT(labels, ::testing::ElementsAre("person", "person", "person"));
}

}  // namespace
}  // namespace watchword::vision
