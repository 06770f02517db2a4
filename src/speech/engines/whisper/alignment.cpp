#include "speech/engines/whisper/alignment.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace watchword::whisper {
namespace {

using Matrix = std::vector<std::vector<float>>;

/// Adds how much more than the other rows each row looks at each position, in standard deviations.
void add_head(std::span<const std::vector<float>> attention, std::size_t start, Matrix& affinity) {
  const std::size_t positions = affinity.front().size();
  if (positions == 0) return;
  const auto rows = static_cast<float>(attention.size());
  std::vector<float> mean(positions);
  std::vector<float> spread(positions);
  Matrix shares;
  for (const std::vector<float>& row : attention) {
    auto& share = shares.emplace_back(row.data() + start, row.data() + start + positions);
    const float total = std::reduce(share.begin(), share.end(), 1e-20F);
    for (std::size_t at = 0; at < positions; ++at) {
      share[at] /= total;
      mean[at] += share[at] / rows;
    }
  }
  for (std::vector<float>& share : shares) {
    for (std::size_t at = 0; at < positions; ++at) {
      share[at] -= mean[at];
      spread[at] += share[at] * share[at] / rows;
    }
  }
  for (float& variance : spread) variance = std::sqrt(variance) + 1e-12F;
  for (std::size_t row = 0; row < shares.size(); ++row) {
    for (std::size_t at = 0; at < positions; ++at) affinity[row][at] += shares[row][at] / spread[at];
  }
}

std::vector<float> running_median(const std::vector<float>& values) {
  const int count = static_cast<int>(values.size());
  std::vector<float> medians(count);
  for (int at = 0; at < count; ++at) {
    const auto near = [&](int offset) { return values[std::clamp(at + offset, 0, count - 1)]; };
    // The median of five: the least and the greatest of four cannot be it.
    const float low = std::max(std::min(near(-2), near(-1)), std::min(near(1), near(2)));
    const float high = std::min(std::max(near(-2), near(-1)), std::max(near(1), near(2)));
    medians[at] = std::max(std::min(low, high), std::min(std::max(low, high), near(0)));
  }
  return medians;
}

}  // namespace

std::vector<int> align(std::span<const std::vector<float>> attention, int positions) {
  const int rows = static_cast<int>(attention.size());
  Matrix gain(rows, std::vector<float>(positions));
  for (std::size_t start = 0; start < attention.front().size(); start += positions) add_head(attention, start, gain);

  // Dynamic time warping: each cell becomes the gain of the best path to it from the first.
  const auto best_at = [&](int row, int at) {
    return row < 0 || at < 0 ? -std::numeric_limits<float>::infinity() : gain[row][at];
  };
  for (int row = 0; row < rows; ++row) {
    gain[row] = running_median(gain[row]);
    for (int at = row == 0 ? 1 : 0; at < positions; ++at) {
      gain[row][at] += std::max({best_at(row - 1, at - 1), best_at(row - 1, at), best_at(row, at - 1)});
    }
  }
  std::vector<int> starts(rows);
  for (int row = rows - 1, at = positions - 1; row > 0 && at > 0;) {
    starts[row] = at;
    const float both = best_at(row - 1, at - 1);
    const float up = best_at(row - 1, at);
    const float back = best_at(row, at - 1);
    if (back <= std::max(both, up)) --row;
    if (up <= std::max(both, back)) --at;
    if (at == 0) starts[row] = 0;
  }
  return starts;
}

int attention_peak(std::span<const float> attention, int positions, int start, int end) {
  std::pair best{-1.0F, start};
  for (int at = start; at < end; ++at) {
    float sum = 0;
    for (std::size_t head = 0; head < attention.size(); head += positions) sum += attention[head + at];
    best = std::max(best, {sum, at});
  }
  return best.second;
}

}  // namespace watchword::whisper
