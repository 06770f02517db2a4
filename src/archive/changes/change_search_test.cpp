#include "archive/changes/change_search.hpp"

#include <gmock/gmock.h>

#include <random>

#include "archive/changes/spans.hpp"
#include "media/convert.hpp"

namespace watchword::archive {
namespace {

using namespace std::chrono_literals;

constexpr Box doorstep{0.4F, 0.4F, 0.2F, 0.2F};

struct Yard {
  bool parcel = false;
  bool person = false;
  bool infrared = false;
  float light = 1;
  float shade_until = 0;  ///< From the left, as a share of the width.
  int noise = 0;
  bool turned = false;  ///< Clockwise.

  auto operator<=>(const Yard&) const = default;
};

Look look_of(const Yard& yard, Box box = doorstep) {
  constexpr int side = 96;
  std::minstd_rand chance(yard.noise + 1);
  media::Image image{{side, side}};
  for (int cell = 0; cell < side * side; ++cell) {
    const int x = yard.turned ? cell / side : cell % side;
    const int y = yard.turned ? side - 1 - cell % side : cell / side;
    const int paving = (x / 7 + y / 5) % 2 * 14;
    std::array rgb{110 + paving, y < 20 ? 170 : 115 + paving, 105 + paving};
    if (yard.parcel && x >= 41 && x < 55 && y >= 42 && y < 52) rgb = {210, 170, 110};
    if (yard.person && x >= 37 && x < 58 && y >= 20) rgb = {40, 40, x < 47 ? 60 : 140};
    if (yard.infrared) rgb.fill(rgb[0]);
    const float light = yard.light * (static_cast<float>(x) < yard.shade_until * side ? 0.5F : 1);
    const int noise = static_cast<int>(chance() % (2 * yard.noise + 1)) - yard.noise;
    for (const int value : rgb)
      image.rgb.push_back(std::clamp(static_cast<int>(static_cast<float>(value) * light) + noise, 0, 255));
  }
  return Look::of(media::to_frame(image, {}), {}, box, yard.turned ? 1 : 0);
}

TEST(Look, TellsThingsFromLight) {
  for (Yard yard : {Yard{.light = 0.35F, .noise = 3}, Yard{.light = 1.2F}, Yard{.infrared = true, .light = 0.6F}}) {
    EXPECT_TRUE(alike(look_of({}), look_of(yard)));
    EXPECT_FALSE(alike(look_of({.parcel = true}), look_of(yard)));
    yard.parcel = true;
    EXPECT_TRUE(alike(look_of({.parcel = true}), look_of(yard)));
    EXPECT_FALSE(alike(look_of({}), look_of(yard)));
  }
}

TEST(Look, TellsThingsFromShadows) {
  EXPECT_TRUE(only_shade_differs(look_of({}), look_of({.shade_until = 0.5F})));
  EXPECT_FALSE(only_shade_differs(look_of({}), look_of({.parcel = true})));
  EXPECT_FALSE(only_shade_differs(look_of({.parcel = true}), look_of({.shade_until = 0.5F})));
}

TEST(Look, TellsWhichIsThereWhereThatShows) {
  const Look parcel = look_of({.parcel = true});
  EXPECT_EQ(share_like(parcel, parcel, look_of({})), 1);
  EXPECT_EQ(share_like(look_of({}), parcel, look_of({})), 0);
  EXPECT_EQ(share_like(look_of({.person = true}), parcel, look_of({})), 0);
}

TEST(Look, FollowsARotation) {
  constexpr Box corner{0.35F, 0.375F, 0.15F, 0.125F};
  EXPECT_TRUE(alike(look_of({.parcel = true}, corner), look_of({.parcel = true, .turned = true}, corner)));
  EXPECT_FALSE(alike(look_of({.parcel = true}, corner), look_of({.turned = true}, corner)));
}

constexpr UtcTime second_of_day(double seconds) { return from_epoch_ms(static_cast<std::int64_t>(seconds * 1000)); }
constexpr TimeRange whole_day{second_of_day(0), second_of_day(86'400)};

/// The footage has a keyframe every 10 s.
ChangeAnswer search_yard(const std::function<Yard(double)>& yard_at, std::vector<TimeRange> spans = {whole_day},
                         std::vector<UtcTime> hints = {}, double stop_at = 2) {
  std::map<Yard, Look> drawn;
  const auto read = [&](std::span<const UtcTime> times, UtcTime::duration slack) {
    std::vector<Look> looks;
    for (UtcTime time : times) {
      const auto is_recorded = [&](UtcTime at) { return !spans_within(spans, {at, at + 1ms}).empty(); };
      EXPECT_TRUE(is_recorded(time));
      const UtcTime keyframe = from_epoch_ms((to_epoch_ms(time) + 5000) / 10'000 * 10'000);
      if (std::chrono::abs(keyframe - time) < slack && is_recorded(keyframe)) time = keyframe;
      const Yard yard = yard_at(to_seconds(time.time_since_epoch()));
      if (!drawn.contains(yard)) drawn[yard] = look_of(yard);
      looks.emplace_back(drawn[yard]).time = time;
    }
    return looks;
  };
  return find_changes({whole_day, spans, std::move(hints)}, read, [&](double done) { return done < stop_at; });
}

auto change_near(double seconds) {
  const auto time_of = [](const Change& change) { return to_seconds(change.time.time_since_epoch()); };
  return testing::ResultOf(time_of, testing::DoubleNear(seconds, 1));
}

TEST(ChangeSearch, FindsTheMomentThoughPeoplePassAndPause) {
  for (const double taken : {333.3, 40'007.7, 86'290.0}) {
    const ChangeAnswer answer = search_yard([&](double time) {
      const bool pausing = std::fmod(time, 1130) > 1085;
      return Yard{.parcel = time < taken, .person = pausing || std::fmod(time + 5, 23) < 3};
    });
    EXPECT_THAT(answer.changes, testing::ElementsAre(change_near(taken)));
    EXPECT_LT(answer.pictures, 2000);
  }
}

TEST(ChangeSearch, FindsWhatCameAndWentIfItStayedAsLongAsStatedOrHasAHint) {
  const auto stay = [](double seconds) {
    return [=](double time) { return Yard{.parcel = time >= 5111 && time < 5111 + seconds}; };
  };
  const ChangeAnswer unhinted = search_yard(stay(100));
  EXPECT_THAT(unhinted.changes, testing::IsEmpty());
  EXPECT_EQ(unhinted.shortest_stay, 6min);
  EXPECT_THAT(search_yard(stay(360)).changes, testing::ElementsAre(change_near(5111), change_near(5471)));
  EXPECT_THAT(search_yard(stay(100), {whole_day}, {second_of_day(5130)}).changes,
              testing::ElementsAre(change_near(5111), change_near(5211)));
}

TEST(ChangeSearch, PassesOverNightfallAndShadows) {
  const auto yard_at = [](double time) {
    const float creeping = static_cast<float>(std::floor(time / 200) / 100);
    return Yard{.parcel = time < 70'000,
                .infrared = time > 60'000,
                .light = time > 50'000 ? 0.5F : 1,
                .shade_until = time < 20'000                    ? creeping
                               : time > 30'000 && time < 33'000 ? 0.5F
                                                                : 0};
  };
  EXPECT_THAT(search_yard(yard_at).changes, testing::ElementsAre(change_near(70'000)));
}

TEST(ChangeSearch, SaysBetweenWhichTimesAChangeInAGapLies) {
  const auto clip = [](double start) { return TimeRange{second_of_day(start), second_of_day(start + 25)}; };
  const auto yard_at = [](double time) { return Yard{.parcel = time > 9000 && time < 70'012}; };
  const ChangeAnswer answer = search_yard(yard_at, {clip(100), clip(5000), clip(20'000), clip(70'000)});
  ASSERT_THAT(answer.changes, testing::ElementsAre(change_near(20'000), change_near(70'012)));
  EXPECT_TRUE(answer.changes[0].in_gap);
  EXPECT_GT(answer.changes[0].before, second_of_day(5024));
  EXPECT_EQ(std::pair(answer.changes[1].in_gap, answer.changes[1].doubt), std::pair(false, Doubt::brief));
}

TEST(ChangeSearch, OwnsUpToWhatItDidNotSee) {
  EXPECT_EQ(search_yard([](double) { return Yard{.light = 0}; }).shortest_stay, std::nullopt);
  EXPECT_GT(search_yard([](double time) { return Yard{.light = time < 7200 ? 0.F : 1.F}; }).shortest_stay, 2h);
  EXPECT_LT(search_yard([](double) { return Yard(); }, {whole_day}, {}, 0.5).searched_until, second_of_day(44'000));
  const ChangeAnswer busy = search_yard([](double time) { return Yard{.parcel = std::fmod(time, 1400) < 700}; });
  EXPECT_EQ(busy.changes.size(), ChangeAnswer::most_changes);
  EXPECT_LT(busy.searched_until, whole_day.to);
}

}  // namespace
}  // namespace watchword::archive
