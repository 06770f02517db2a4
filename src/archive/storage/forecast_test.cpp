#include "archive/storage/forecast.hpp"

#include <gtest/gtest.h>

namespace watchword::archive {
namespace {

using namespace std::chrono_literals;

const UtcTime forecast_time = from_epoch_ms(1'800'000'000'000);

TEST(Forecast, ScalesPartOfADayAndWaitsForANewCamera) {
  const Forecast made =
      forecast({{"gate", {1000, forecast_time - 6h}}, {"new", {900, forecast_time - 1min}}}, {}, 20'000, forecast_time);
  ASSERT_EQ(made.cameras.size(), 1);
  EXPECT_EQ(made.cameras.at("gate").bytes_per_day, 4000);
  EXPECT_DOUBLE_EQ(made.cameras.at("gate").days, 5);
  EXPECT_EQ(made.days, 5);
  EXPECT_EQ(forecast({}, {}, 20'000, forecast_time).days, std::nullopt);
}

TEST(Forecast, GivesOthersTheRoomThatACamerasOwnLimitsLeave) {
  Limits limits;
  limits.cameras["aged"].limits.max_age = 48h;
  limits.cameras["small"].limits.max_bytes = 3000;
  const store::Recorded daily{1000, forecast_time - 24h};
  const Forecast made = forecast({{"aged", daily}, {"small", daily}, {"free", daily}}, limits, 30'000, forecast_time);
  EXPECT_DOUBLE_EQ(made.cameras.at("aged").days, 2);
  EXPECT_DOUBLE_EQ(made.cameras.at("small").days, 3);
  EXPECT_DOUBLE_EQ(made.cameras.at("free").days, 25);
  EXPECT_EQ(made.days, 10);
}

}  // namespace
}  // namespace watchword::archive
