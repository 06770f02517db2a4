#pragma once

#include <span>
#include <vector>

namespace watchword::whisper {

/// The position at which each row of `attention` starts, in order, and below `positions`. A row is [heads, positions].
std::vector<int> align(std::span<const std::vector<float>> attention, int positions);

}  // namespace watchword::whisper
