#include "infer/quantise.hpp"

#include <algorithm>
#include <bit>

namespace watchword::infer {
namespace {

template <class Level>
void round_to_levels(std::span<const float> weights, float step, Level* levels) {
  // A sum this large has no fraction, so its low bits are the rounded value. std::lrint is a call for each weight.
  constexpr float whole_numbers = 3 << 22;
  std::ranges::transform(weights, levels, [step](float weight) {
    return static_cast<Level>(std::bit_cast<std::int32_t>(weight / step + whole_numbers));
  });
}

/// In bands of rows, so that what is read and what is written both stay in the processor's cache.
template <class T>
std::vector<T> transpose_in_bands(std::span<const T> matrix, std::size_t rows) {
  constexpr std::size_t band = 32;
  const std::size_t columns = matrix.size() / rows;
  std::vector<T> result(matrix.size());
  T* const target = result.data();
  const T* const source = matrix.data();
  for (std::size_t first = 0; first < rows; first += band) {
    const std::size_t last = std::min(first + band, rows);
    for (std::size_t column = 0; column < columns; ++column) {
      for (std::size_t row = first; row < last; ++row) target[column * rows + row] = source[row * columns + column];
    }
  }
  return result;
}

}  // namespace

float peak_of(std::span<const float> weights) {
  // Magnitudes order as their bits do, and the compiler may reorder comparisons of integers.
  auto peak = std::bit_cast<std::int32_t>(1e-20F);
  for (const float weight : weights) peak = std::max(peak, std::bit_cast<std::int32_t>(weight) & INT32_MAX);
  return std::bit_cast<float>(peak);
}

void quantise(std::span<const float> weights, float step, std::int8_t* levels) {
  round_to_levels(weights, step, levels);
}
void quantise(std::span<const float> weights, float step, std::int16_t* levels) {
  round_to_levels(weights, step, levels);
}

std::vector<float> transposed(std::span<const float> matrix, int rows) { return transpose_in_bands(matrix, rows); }

std::vector<std::int8_t> transposed(std::span<const std::int8_t> matrix, int rows) {
  return transpose_in_bands(matrix, rows);
}

}  // namespace watchword::infer
