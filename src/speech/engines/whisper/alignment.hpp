#pragma once

#include <span>
#include <vector>

namespace watchword::whisper {

/// The position at which each row of `attention` starts, in order, and below `positions`. A row is [heads, positions].
std::vector<int> align(std::span<const std::vector<float>> attention, int positions);

/// The position from `start` to `end` at which one token's heads look most.
int attention_peak(std::span<const float> attention, int positions, int start, int end);

}  // namespace watchword::whisper
