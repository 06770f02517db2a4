#include "vision/detect/yolo_output.hpp"

#include <gmock/gmock.h>

#include "events/labels.hpp"

namespace watchword::vision {
namespace {

TEST(YoloLayout, IsRecognisedFromTheOutputsShape) {
  EXPECT_EQ(recognise_yolo({1, 3549, 85}, {416, 416}), (YoloLayout{YoloFamily::yolox, 80}));
  EXPECT_EQ(recognise_yolo({1, 25200, 6}, {640, 640}), (YoloLayout{YoloFamily::yolov5, 1}));
  EXPECT_EQ(recognise_yolo({1, 102000, 85}, {1280, 1280}), (YoloLayout{YoloFamily::yolov5, 80, 64}));
  EXPECT_EQ(recognise_yolo({1, 7, 5040}, {640, 384}), (YoloLayout{YoloFamily::yolov8, 3}));
  for (const infer::Shape& other : {infer::Shape{1, 300, 7}, {1, 1000}, {1, 4, 8400}, {2, 84, 8400}}) {
    EXPECT_FALSE(recognise_yolo(other, {640, 640})) << infer::shape_text(other);
  }
}

TEST(YoloOutput, YoloxBoxIsRelativeToItsCellOnAnOblongInput) {
  std::vector<float> values(42 * 7);
  const int second_line_last_column_at_stride_16 = 32 + 4 + 3;
  std::ranges::copy(std::array{0.5F, 0.25F, 0.0F, 0.0F, 0.5F, 0.1F, 0.8F},
                    &values[second_line_last_column_at_stride_16 * 7]);
  const auto found = decode_yolo({YoloFamily::yolox, 2}, {{1, 42, 7}, values}, {64, 32}, 0.3F).value();
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].box, (Box{48, 12, 16, 16}));
  EXPECT_EQ(found[0].class_index, 1);
  EXPECT_FLOAT_EQ(found[0].score, 0.4F);
}

TEST(YoloOutput, OutputForAnotherSizeIsAnError) {
  EXPECT_FALSE(decode_yolo({YoloFamily::yolox, 2}, {{1, 42, 7}, std::vector<float>(42 * 7)}, {32, 32}, 0));
}

TEST(SuppressOverlaps, BetterBoxHidesOnlyItsOwnClass) {
  const auto kept = suppress_overlaps(
      {{{1, 0, 10, 10}, 0.5F, 0}, {{0, 0, 10, 10}, 0.9F, 0}, {{0, 0, 10, 10}, 0.7F, 1}, {{6, 0, 10, 10}, 0.6F, 0}},
      0.45F);
  std::vector<float> scores(kept.size());
  std::ranges::transform(kept, scores.begin(), &Proposal::score);
  EXPECT_THAT(scores, ::testing::ElementsAre(0.9F, 0.7F, 0.6F));
}

TEST(InputTensor, PictureLiesTopLeftInTheModelsColourOrder) {
  const auto tensor = to_input_tensor({{1, 1}, {10, 20, 30}}, {2, 1}, {.blue_first = true, .scale = {1, 1, 2}});
  EXPECT_THAT(tensor.values(), ::testing::ElementsAre(30, 114, 20, 114, 20, 228));
}

TEST(ClassNames, AreReadFromPythonAndJsonLiterals) {
  using ::testing::ElementsAre;
  EXPECT_THAT(events::parse_class_names(R"({0: 'a, b: c', 1: "child's", 2: 'it\'s "x"', 3: 'лиса'})"),
              ElementsAre("a, b: c", "child's", "it's \"x\"", "лиса"));
  EXPECT_THAT(events::parse_class_names(R"({"0": "cat", "1": "dog"})"), ElementsAre("cat", "dog"));
  EXPECT_THAT(events::parse_class_names("['cat', 'dog']"), ElementsAre("cat", "dog"));
}

TEST(ClassNames, DefaultToCocoOrNumbers) {
  EXPECT_EQ(events::default_labels(80).at(67), "cell phone");
  EXPECT_THAT(events::default_labels(2), ::testing::ElementsAre("class_0", "class_1"));
}

TEST(YoloOutput, AnEndToEndOutputGivesCornersScoresAndClasses) {
  const auto layout = recognise_yolo({1, 3, 6}, {640, 640});
  ASSERT_TRUE(layout.has_value());
  const infer::Tensor output({1, 3, 6}, std::vector<float>{10, 20, 110, 70, 0.9F, 2,  //
                                                           0, 0, 5, 5, 0.1F, 0,       // Too weak.
                                                           0, 0, 5, 5, 0.9F, 80});    // No such class.
  const auto found = decode_yolo(layout.value(), output, {640, 640}, 0.25F).value();
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].box, (Box{10, 20, 100, 50}));
  EXPECT_EQ(found[0].class_index, 2);
}

}  // namespace
}  // namespace watchword::vision
