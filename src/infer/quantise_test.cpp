#include "infer/quantise.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

namespace watchword::infer {
namespace {

TEST(Quantise, RoundsAsTheStandardLibraryDoes) {
  std::vector<float> weights;
  for (int quarter = -4 * 32767; quarter <= 4 * 32767; quarter += 7) weights.push_back(static_cast<float>(quarter) / 8);
  std::vector<std::int16_t> levels(weights.size());
  quantise(weights, 0.5F, levels.data());
  for (std::size_t at = 0; at < weights.size(); ++at) ASSERT_EQ(levels[at], std::lrint(weights[at] / 0.5F));
}

TEST(Quantise, ThePeakIsAMagnitudeAndNeverZero) {
  EXPECT_EQ(peak_of(std::vector{1.0F, -3.5F, 2.0F}), 3.5F);
  EXPECT_GT(peak_of(std::vector{0.0F, -0.0F}), 0);
}

TEST(Quantise, TransposesAMatrixWhoseRowsDoNotFillTheLastBand) {
  constexpr int rows = 37;
  std::vector<float> matrix(std::size_t{rows} * 3);
  std::iota(matrix.begin(), matrix.end(), 0.0F);
  const std::vector<float> turned = transposed(matrix, rows);
  for (int at = 0; at < rows * 3; ++at) ASSERT_EQ(turned[at % 3 * rows + at / 3], at);
}

}  // namespace
}  // namespace watchword::infer
