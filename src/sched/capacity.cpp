#include "sched/capacity.hpp"

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

namespace watchword::sched {
namespace {

void push_newest(std::span<double> history, double value) {
  std::shift_right(history.begin(), history.end(), 1);
  history.front() = value;
}

/// The highest fifth count as no more than the rest, since loading a model or reading a burst does not go on.
double mean_without_peaks(std::span<const double> history) {
  std::vector<double> sorted(history.begin(), history.end());
  std::ranges::sort(sorted);
  const double ceiling = sorted[sorted.size() - 1 - sorted.size() / 5];
  double sum = 0;
  for (const double value : sorted) sum += std::min(value, ceiling);
  return sum / sorted.size();
}

}  // namespace

Capacity::Capacity() { forecasts_.fill(std::numeric_limits<double>::infinity()); }

void Capacity::observe(const Sample& sample) {
  const MachineUse& machine = sample.machine;
  double own = machine.own - sample.got + std::min(sample.urgent, machine.cores / 2);
  double others = machine.others;
  if (sample.busy >= 0.5) {
    // Workers that were kept waiting got all that there was, whatever kept them: niceness, a shared quota, steal.
    if (sample.got < 0.8 * sample.busy) others = std::max(others, machine.cores - machine.own);
    contested_ = others;
  } else {
    // Some of what is taken from idle workers would give way to busy ones.
    others = std::min(others - machine.others_nice, std::max(contested_, machine.cores / 2));
    own = std::min(own, 0.75 * (machine.cores - others));
  }
  push_newest(others_, std::max(0.0, others));
  push_newest(own_, own);
  forecast(machine.cores);
}

void Capacity::forecast(double cores) {
  const double least = cores / 50;
  double others_sum = 0;
  for (std::size_t ahead = 1; ahead <= memory; ++ahead) {
    // Another program is expected to go on for three times as long as it has so far.
    others_sum += std::ranges::min(std::span(others_).first(std::max<std::size_t>(2, (ahead + 2) / 3)));
    const double own = mean_without_peaks(std::span(own_).first(std::clamp<std::size_t>(ahead, 4, memory / 2)));
    forecasts_[ahead - 1] = std::max(least, cores - std::max(0.0, own) - others_sum / ahead);
  }
}

double Capacity::over(Seconds horizon) const {
  return forecasts_[static_cast<std::size_t>(std::clamp<double>(horizon / interval, 0, memory - 1))];
}

}  // namespace watchword::sched
