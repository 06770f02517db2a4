#include "vision/detect/load_detector.hpp"

#include <gmock/gmock.h>

#include <thread>

#include "base/testing.hpp"
#include "infer/testing.hpp"
#include "media/video_reader.hpp"

namespace watchword::vision {
namespace {

/// Loads with a cache that cannot be written, so nothing is ever downloaded.
Result<LoadedDetector> load_offline(const std::filesystem::path& folder, const std::string& name,
                                    std::stop_token stop = {}) {
  return load_detector(infer::ModelStore(folder, "/dev/null/cache"), name, infer::Device::cpu, 1, {}, stop);
}

/// A COCO picture of three people at a crossing.
class DetectorAtCrossing : public ::testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_SHARED_DATA();
    frame = media::read_image(testing::shared_data() / "coco/images/000000252219.jpg").value();
  }

  std::vector<Detection> search(const Detector& detector, const Region& region) const {
    return detector.detect(frame, {&region, 1}, 0.4F, {}).value();
  }

  static bool has_person(const std::vector<Detection>& detections, const Box& pixels) {
    const Box truth{pixels.left / 640, pixels.top / 428, pixels.width / 640, pixels.height / 428};
    return std::ranges::any_of(detections, [&](const Detection& found) {
      return found.label == "person" && found.class_index == 0 && iou(found.box, truth) > 0.7F;
    });
  }

  static bool has_everyone(const std::vector<Detection>& found) {
    return has_person(found, {10, 167, 122, 226}) && has_person(found, middle_person) &&
           has_person(found, {510, 171, 124, 216});
  }

  static constexpr Box middle_person{326, 175, 71, 197};
  static constexpr Region around_middle_person{{260, 140, 200, 260}, {100, 130}};
  const std::filesystem::path models = testing::shared_data() / "models";
  const testing::TemporaryFolder folder;
  media::Frame frame;
};

TEST_F(DetectorAtCrossing, FixedSizeYoloModelsFindThePeopleInTheFrameAndInARegion) {
  for (const char* name : {"yolov5n_fp16", "yolov8n_int8"}) {
    const auto detector = load_offline(models, name).value().detector;
    EXPECT_FALSE(detector->traits().any_size);
    EXPECT_TRUE(has_everyone(search(*detector, whole_frame(frame, detector->traits())))) << name;
    EXPECT_TRUE(has_person(search(*detector, around_middle_person), middle_person)) << name;
  }
}

TEST_F(DetectorAtCrossing, AutoIsYoloxNanoAtAnySizeOnManyThreads) {
  const LoadedDetector loaded = load_offline(models, "auto").value();
  EXPECT_EQ(loaded.name, "yolox-nano");
  EXPECT_EQ(loaded.note, "");
  const Detector& detector = *loaded.detector;
  EXPECT_TRUE(detector.traits().any_size);
  const std::jthread sweep([&] { EXPECT_TRUE(has_everyone(search(detector, whole_frame(frame, detector.traits())))); });
  EXPECT_TRUE(has_person(search(detector, around_middle_person), middle_person));
}

TEST_F(DetectorAtCrossing, RegionsThatShareARunEachGetTheirOwnBoxes) {
  const auto detector = load_offline(models, "yolox-nano").value().detector;
  const std::vector<Region> regions{{{440, 140, 200, 280}, {90, 126}}, {}, around_middle_person};
  const auto lists = detector->detect_each(frame, regions, 0.4F, {}).value();
  EXPECT_TRUE(has_person(lists.at(0), {510, 171, 124, 216}) && !has_person(lists[0], middle_person));
  EXPECT_TRUE(lists.at(1).empty());
  EXPECT_TRUE(has_person(lists.at(2), middle_person));
}

TEST_F(DetectorAtCrossing, RegionsAreCutToTheFrameAndStopCancels) {
  const auto detector = load_offline(models, "yolox-nano").value().detector;
  EXPECT_TRUE(has_person(search(*detector, {{260, 140, 900, 900}, {450, 450}}), middle_person));
  for (const Region& empty : {Region{}, Region{{700, 0, 50, 50}, {64, 64}}, Region{{0, 0, 1, 1}, {0, 0}}}) {
    EXPECT_TRUE(search(*detector, empty).empty());
  }
  std::stop_source stop;
  stop.request_stop();
  EXPECT_EQ(detector->detect(frame, {&around_middle_person, 1}, 0.4F, stop.get_token()).error().fault,
            Fault::cancelled);
  EXPECT_EQ(load_offline(models, "auto", stop.get_token()).error().fault, Fault::cancelled);
}

TEST_F(DetectorAtCrossing, YoloxWithItsSizeWrittenInKeepsThatSize) {
  std::string model = testing::read_bytes(models / "yolox_nano.onnx");
  const std::string free_reshape = testing::raw_bytes<std::int64_t>({1, 85, -1});
  for (const std::int64_t cells : {52 * 52, 26 * 26, 13 * 13}) {
    model.replace(model.find(free_reshape), free_reshape.size(), testing::raw_bytes<std::int64_t>({1, 85, cells}));
  }
  testing::write_bytes(folder.path() / "rigid.onnx", model);
  const auto detector = load_offline(folder.path(), "rigid").value().detector;
  EXPECT_FALSE(detector->traits().any_size);
  EXPECT_TRUE(has_person(search(*detector, around_middle_person), middle_person));
}

TEST_F(DetectorAtCrossing, ModelThatIsNoDetectorIsRefused) {
  EXPECT_THAT(load_offline(models, "silero_vad").error().message, ::testing::HasSubstr("cannot be used as a detector"));
}

TEST_F(DetectorAtCrossing, AutoFallsBackToDetrAndSaysHowToGetYolox) {
  const auto weights = infer::ModelStore({}).fetch("detr-resnet-50");
  if (!weights && std::getenv("CI") == nullptr) GTEST_SKIP() << weights.error().message;
  ASSERT_TRUE(weights) << weights.error().message;
  std::filesystem::create_directory_symlink(*weights, folder.path() / "detr-resnet-50");

  const LoadedDetector loaded = load_offline(folder.path(), "auto").value();
  EXPECT_EQ(loaded.name, "detr-resnet-50");
  EXPECT_THAT(loaded.note, ::testing::HasSubstr("yolox_nano.onnx and put it in " + folder.path().string()));
  EXPECT_TRUE(loaded.detector->traits().slow);
  const auto found = search(*loaded.detector, {frame.bounds(), {400, 268}});
  EXPECT_TRUE(has_everyone(found));
  EXPECT_TRUE(std::ranges::contains(found, "umbrella", &Detection::label));
}

TEST(LoadDetector, WithNoModelTheErrorSaysHowToGetEither) {
  using ::testing::HasSubstr;
  const testing::TemporaryFolder folder;
  EXPECT_THAT(load_offline(folder.path(), "auto").error().message,
              ::testing::AllOf(HasSubstr("https://github.com/"), HasSubstr("model.safetensors"),
                               HasSubstr(folder.path().string())));
}

TEST(LoadDetector, WeightsOfAnotherNetworkAreRefused) {
  const testing::TemporaryFolder folder;
  testing::write_bytes(folder.path() / "other/model.safetensors", testing::safetensors_bytes("{}", ""));
  EXPECT_THAT(load_offline(folder.path(), "other").error().message, ::testing::HasSubstr("cannot load DETR"));
}

TEST(WholeFrame, IsScaledUpOrDownToFitTheModel) {
  const auto size_for = [](media::Size size) { return whole_frame({.luma = {.size = size}}, {{416, 416}}).size; };
  EXPECT_EQ(size_for({2304, 1296}), (media::Size{416, 234}));
  EXPECT_EQ(size_for({100, 200}), (media::Size{208, 416}));
  EXPECT_EQ(size_for({4000, 2}), (media::Size{416, 1}));
}

}  // namespace
}  // namespace watchword::vision
