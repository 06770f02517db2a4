#include "vision/track/assignment.hpp"

#include <gmock/gmock.h>

#include <numeric>
#include <random>
#include <set>

namespace watchword::vision {
namespace {

TEST(Assignment, GivesUpTheBestPairForABetterTotal) {
  const float gains[2][2] = {{0.9F, 0.8F}, {0.7F, 0}};
  EXPECT_THAT(best_pairs(2, 2, [&](std::size_t row, std::size_t column) { return gains[row][column]; }),
              ::testing::UnorderedElementsAre(Pairing{0, 1}, Pairing{1, 0}));
}

TEST(Assignment, EqualsTheBestOfAllPermutations) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    const std::size_t rows = random() % 6;
    const std::size_t columns = random() % 6;
    float gains[5][5] = {};
    for (std::size_t i = 0; i < rows * columns; ++i)
      gains[i / columns][i % columns] = static_cast<float>(random() % 15) - 5;

    float best = 0;
    std::array<int, 5> order{0, 1, 2, 3, 4};
    do {
      float total = 0;
      for (int row = 0; row < 5; ++row) total += std::max(0.0F, gains[row][order[row]]);
      best = std::max(best, total);
    } while (std::ranges::next_permutation(order).found);

    float total = 0;
    std::set<std::size_t> used_rows;
    for (const auto& [row, column] :
         best_pairs(rows, columns, [&](std::size_t r, std::size_t c) { return gains[r][c]; })) {
      EXPECT_GT(gains[row][column], 0);
      EXPECT_TRUE(used_rows.insert(row).second);
      total += gains[row][column];
    }
    EXPECT_EQ(total, best);
  }
}

}  // namespace
}  // namespace watchword::vision
