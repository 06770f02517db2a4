#include "media/convert.hpp"

#include <gtest/gtest.h>

#include <fstream>

#include "base/testing.hpp"
#include "media/video_reader.hpp"

namespace watchword::media {
namespace {

using Colour = std::array<std::uint8_t, 3>;
constexpr Colour orange{240, 120, 10};
constexpr Colour teal{10, 130, 140};

/// Orange on the left, teal on the right.
Image two_halves(Size size) {
  Image image{size};
  for (int pixel = 0; pixel < size.width * size.height; ++pixel) {
    std::ranges::copy(pixel % size.width < size.width / 2 ? orange : teal, std::back_inserter(image.rgb));
  }
  return image;
}

void expect_colour(const Frame& frame, Rect area, Colour colour) {
  const Image pixel = to_image(frame, area, {1, 1});
  for (int channel = 0; channel < 3; ++channel) EXPECT_NEAR(pixel.rgb.at(channel), colour.at(channel), 4);
}

TEST(Convert, CropsKeepTheirColoursAtOddSizesAndEdges) {
  const Frame frame = to_frame(two_halves({101, 57}), {});
  expect_colour(frame, {1, 3, 31, 33}, orange);
  expect_colour(frame, {100, 56, 1, 1}, teal);
}

TEST(Convert, LimitedRangeIsStretched) {
  Frame frame = to_frame({{2, 2}, std::vector<std::uint8_t>(12, 235)}, {});
  frame.full_range = false;
  expect_colour(frame, frame.bounds(), {255, 255, 255});
}

TEST(Convert, FittingKeepsTheShapeAndNeverEnlarges) {
  EXPECT_EQ(fit_within({2304, 1296}, {416, 416}), (Size{416, 234}));
  EXPECT_EQ(fit_within({100, 50}, {416, 416}), (Size{100, 50}));
  EXPECT_EQ(fit_within({5000, 1}, {100, 100}), (Size{100, 1}));
}

TEST(ReadImage, APhotoIsTurnedAsItsExifTagSays) {
  using namespace std::string_literals;
  const std::string turn_clockwise =
      "\xFF\xE1\0\x22"
      "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"s;
  const testing::TemporaryFolder folder;
  const auto file = folder.path() / "фото 100%d.jpg";
  std::ofstream(file) << encode_jpeg(two_halves({64, 32}), 95).insert(2, turn_clockwise);

  const Frame frame = read_image(file).value();
  ASSERT_EQ(frame.size(), (Size{32, 64}));
  expect_colour(frame, {8, 4, 16, 16}, orange);
  expect_colour(frame, {8, 44, 16, 16}, teal);
}

}  // namespace
}  // namespace watchword::media
