#include "camera/analysis/thumbnail.hpp"

#include <gtest/gtest.h>

#include "media/convert.hpp"

namespace watchword::camera {
namespace {

media::Frame white_frame() {
  return media::to_frame({{640, 480}, std::vector<std::uint8_t>(std::size_t{640} * 480 * 3, 255)}, {});
}

const std::vector<Polygon> top_half{{{0, 0}, {1, 0}, {1, 0.5}, {0, 0.5}}};
const events::Event of_a_track{.track = events::TrackView()};

/// How much of its height is black.
double black_share(const std::string& jpeg) {
  const media::Image image = media::decode_jpeg(jpeg).value();
  int rows = 0;
  while (rows < image.size.height && image.rgb[std::size_t{3} * rows * image.size.width] < 30) ++rows;
  return 1.0 * rows / image.size.height;
}

TEST(Thumbnail, ALaterMaskFallsWhereItDoesInThePicture) {
  // The crop is 336 rows from row 144, so the mask ends at its row 96.
  const std::string crop = make_thumbnail(white_frame(), Box{0.4F, 0.5F, 0.1F, 0.5F});
  EXPECT_EQ(mask_thumbnail(crop, of_a_track, {}), crop);
  EXPECT_NEAR(black_share(mask_thumbnail(crop, of_a_track, top_half).value()), 96.0 / 336 + 0.01, 0.01);
  EXPECT_NEAR(black_share(mask_thumbnail(make_thumbnail(white_frame()), {}, top_half).value()), 0.51, 0.01);
}

TEST(Thumbnail, ACropOfAnUnknownPlaceIsNotShown) {
  const std::string plain = media::encode_jpeg(media::to_image(white_frame(), {0, 0, 96, 96}, {96, 96}), 75);
  EXPECT_EQ(mask_thumbnail(plain, of_a_track, top_half), std::nullopt);
  EXPECT_EQ(mask_thumbnail("", {}, top_half), std::nullopt);
  EXPECT_TRUE(mask_thumbnail(plain, {}, top_half));
}

}  // namespace
}  // namespace watchword::camera
