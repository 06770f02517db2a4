#include "search/appearance.hpp"

#include <gmock/gmock.h>

#include "base/testing.hpp"
#include "media/convert.hpp"
#include "search/describer.hpp"
#include "search/heat_map.hpp"
#include "store/track_search.hpp"
#include "vision/describe/crop_gatherer.hpp"
#include "vision/describe/crop_mark.hpp"

namespace watchword::search {
namespace {

using namespace std::chrono_literals;
using enum events::Colour;
using ::testing::ElementsAre;
using Rgb = std::array<std::uint8_t, 3>;

constexpr Rgb grass{70, 120, 50}, road{130, 130, 130}, scarlet{200, 30, 30}, denim{50, 80, 150}, coal{20, 20, 20};
constexpr Box figure{0.4F, 0.15F, 0.2F, 0.7F};

/// It fills the middle half of its box, as a person does.
media::Image figure_on(Rgb ground, Rgb top, Rgb trousers, Box box = figure) {
  media::Image image{{200, 200}};
  const Box body{box.left + box.width / 4, box.top, box.width / 2, box.height};
  for (int y = 0; y < 200; ++y) {
    for (int x = 0; x < 200; ++x) {
      const Point point{x / 200.0F, y / 200.0F};
      const Rgb pixel = !body.contains(point) ? ground : point.y < body.centre().y ? top : trousers;
      image.rgb.insert(image.rgb.end(), pixel.begin(), pixel.end());
    }
  }
  return image;
}

events::Appearance seen_in(const media::Image& image, Box box = figure) {
  return appearance_of(std::array{vision::take_crop(media::to_frame(image, {}), box).value()}, "person");
}

TEST(Appearance, NamesTheClothesAndNotTheGround) {
  EXPECT_THAT(seen_in(figure_on(grass, scarlet, denim)).colours, ElementsAre(red, blue));
  EXPECT_THAT(seen_in(figure_on(grass, coal, coal)).colours, ElementsAre(black));
  EXPECT_THAT(seen_in(figure_on(road, {240, 220, 40}, {110, 70, 35})).colours, ElementsAre(yellow, brown));
  EXPECT_THAT(seen_in(figure_on(road, {250, 130, 20}, {120, 40, 150})).colours, ElementsAre(orange, purple));
  const Box in_the_corner{0, 0.3F, 0.2F, 0.7F};
  EXPECT_THAT(seen_in(figure_on(grass, scarlet, denim, in_the_corner), in_the_corner).colours, ElementsAre(red, blue));
}

TEST(Appearance, InfraredHasNoColours) {
  const events::Appearance plain = seen_in(figure_on(road, {240, 240, 240}, coal));
  EXPECT_TRUE(plain.colours.empty());
  EXPECT_FALSE(plain.look.empty());
  EXPECT_TRUE(seen_in(figure_on({140, 100, 150}, {240, 190, 250}, {40, 28, 44})).colours.empty());
}

TEST(Appearance, ClothesCountForMoreThanTheGround) {
  const auto likeness = [look = seen_in(figure_on(grass, scarlet, denim)).look](const media::Image& other) {
    return events::Appearance::similarity(look, seen_in(other).look);
  };
  EXPECT_FLOAT_EQ(likeness(figure_on(grass, scarlet, denim)), 1);
  EXPECT_GT(likeness(figure_on(road, scarlet, denim)), 2 * likeness(figure_on(grass, denim, scarlet)));
}

TEST(CropGatherer, KeepsFewCropsFromAllOverALongLife) {
  vision::CropGatherer gatherer;
  std::array frames{media::to_frame(figure_on(road, scarlet, scarlet), {}),
                    media::to_frame(figure_on(road, denim, denim), {})};
  for (int step = 0; step < 1000; ++step) {
    frames[step / 500].time = MediaTime(step * 100ms);
    gatherer.see(frames[step / 500], {.box = figure}, {});
  }
  const auto crops = gatherer.crops().items;
  EXPECT_LE(crops.size(), vision::CropGatherer::most_crops);
  EXPECT_THAT(appearance_of({&crops.front(), 1}, "dog").colours, ElementsAre(red));
  EXPECT_THAT(appearance_of({&crops.back(), 1}, "dog").colours, ElementsAre(blue));
  EXPECT_FALSE(vision::take_crop(frames[0], {1.2F, 0, 0.1F, 0.1F}));
}

TEST(HeatMap, CountsATrackOnceInEachCellOnItsWay) {
  const auto at = [](float x) { return events::PathPoint{{}, {x, 0.5F}}; };
  const auto there_and_back = events::Trail::of({.path = {at(0), at(1), at(0)}});
  const auto map = HeatMap::of(std::vector(300, there_and_back));
  EXPECT_EQ(std::ranges::count(map.cells, 300), HeatMap::columns);
  EXPECT_EQ(std::ranges::count(map.cells, 0), HeatMap::columns * (HeatMap::rows - 1));
  EXPECT_EQ(map.paths.size(), HeatMap::most_paths);
}

TEST(Describer, UsesTheCropsOrElseTheThumbnail) {
  const testing::TemporaryFolder folder;
  const auto database = store::Database::open(folder.path()).value();
  std::vector<store::Entry> ends(3, events::Event{.camera = "gate", .type = events::Type::object_end});
  for (int index = 0; index < 3; ++index) {
    ends[index].track = {index + 1, "person", 1, figure};
    ends[index].summary = std::make_shared<events::TrackSummary>(UtcTime(), std::vector{events::PathPoint{{}, figure}});
    ends[index].thumbnail = vision::with_crop(media::encode_jpeg(figure_on(grass, scarlet, denim), 75), whole_picture);
  }
  ends[0].thumbnail.resize(100);
  ends[2].crops = std::make_shared<events::Crops>(
      std::vector{vision::take_crop(media::to_frame(figure_on(grass, coal, coal), {}), figure).value()});
  database->add_events(ends).value();

  Signal<store::Entry> stored;
  const auto ledger = std::make_shared<sched::Ledger>();
  const Describer describer(*database, stored, ledger);
  stored(ends[2]);
  for (int tries = 0; tries < 3000 && ledger->snapshot().counts.completed < 3; ++tries)
    std::this_thread::sleep_for(10ms);
  const auto tracks = store::TrackSearch(*database).find({}).value().tracks;
  EXPECT_THAT(tracks.at(0).colours, ElementsAre(black));
  EXPECT_THAT(tracks.at(1).colours, ElementsAre(red, blue));
  EXPECT_TRUE(tracks.at(2).colours.empty());
  EXPECT_EQ(ledger->snapshot().counts.offered, 3);
}

}  // namespace
}  // namespace watchword::search
