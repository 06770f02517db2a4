#include "speech/service/channels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "media/pcm_format.hpp"

namespace watchword::speech {
namespace {

constexpr std::size_t level_block = media::speech_rate / 20;
constexpr std::size_t least_blocks = 40;
constexpr int longest_lag = 2;

/// How the level changes from each block to the next. It stays flat far below the loudest, where only noise is.
std::vector<double> level_changes(const std::vector<double>& energies) {
  const double floor = std::ranges::max(energies) / 1000 + 1e-12;
  std::vector<double> changes(energies.size() - 1);
  for (std::size_t at = 0; at < changes.size(); ++at)
    changes[at] = std::log((energies[at + 1] + floor) / (energies[at] + floor));
  return changes;
}

double likeness(const std::vector<double>& first, const std::vector<double>& second, int lag) {
  double both = 0;
  std::array<double, 2> own{1e-9, 1e-9};
  for (int at = longest_lag; at + longest_lag < std::ssize(first); ++at) {
    both += first[at] * second[at + lag];
    own[0] += first[at] * first[at];
    own[1] += second[at + lag] * second[at + lag];
  }
  return both / std::sqrt(own[0] * own[1]);
}

}  // namespace

bool channels_differ(std::span<const float> interleaved, bool before) {
  const std::size_t blocks = interleaved.size() / 2 / level_block;
  if (blocks < least_blocks) return before;
  std::array<std::vector<double>, 2> energies{std::vector<double>(blocks), std::vector<double>(blocks)};
  std::array<double, 2> totals{};
  double shared = 0;
  for (std::size_t at = 0; at < blocks * level_block; ++at) {
    for (const std::size_t side : {0, 1}) {
      const double energy = interleaved[2 * at + side] * interleaved[2 * at + side];
      energies[side][at / level_block] += energy;
      totals[side] += energy;
    }
    shared += interleaved[2 * at] * interleaved[2 * at + 1];
  }
  if (totals[0] + totals[1] == 0) return before;

  // One sound keeps its rhythm through any delay or filter, and its wave shows under noise that hides the rhythm.
  double alike = std::abs(shared) / std::sqrt(totals[0] * totals[1] + 1e-18);
  const std::array changes{level_changes(energies[0]), level_changes(energies[1])};
  for (int lag = -longest_lag; lag <= longest_lag; ++lag)
    alike = std::max(alike, likeness(changes[0], changes[1], lag));
  return alike < (before ? 0.4 : 0.25);
}

}  // namespace watchword::speech
