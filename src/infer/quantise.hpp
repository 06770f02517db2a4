#pragma once

#include <cstdint>
#include <span>
#include <vector>

/// Loops over a model's weights. A large model has nearly a billion, so each is written to be vectorised.
namespace watchword::infer {

/// The largest magnitude, and never zero.
float peak_of(std::span<const float> weights);

/// Writes each weight divided by `step`, rounded to the nearest level. The levels must have room for it.
void quantise(std::span<const float> weights, float step, std::int8_t* levels);
void quantise(std::span<const float> weights, float step, std::int16_t* levels);

/// From [rows, columns] to [columns, rows].
std::vector<float> transposed(std::span<const float> matrix, int rows);
std::vector<std::int8_t> transposed(std::span<const std::int8_t> matrix, int rows);

}  // namespace watchword::infer
