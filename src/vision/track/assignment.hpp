#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace watchword::vision {

struct Pairing {
  std::size_t row = 0;
  std::size_t column = 0;

  bool operator==(const Pairing&) const = default;
};

/// Pairs rows with columns, each at most once, for the greatest total gain. A pair that gains nothing is not made.
/// The pairs come in the order of their columns.
std::vector<Pairing> best_pairs(std::size_t rows, std::size_t columns,
                                const std::function<float(std::size_t row, std::size_t column)>& gain);

}  // namespace watchword::vision
