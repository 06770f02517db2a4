#include "sched/shares.hpp"

#include <algorithm>

namespace watchword::sched {

std::array<Shares::Yield, 2> Shares::observe(const std::array<Use, 2>& uses, Seconds elapsed) {
  // Of the time that they got, and not of the cores: what other programs take is neither's fault.
  const Seconds total = uses[0].got + uses[1].got;
  const Seconds slack = 2 * std::max(total, elapsed);
  std::array yields{Yield::nothing, Yield::nothing};
  for (const int party : {0, 1}) {
    const auto& [got, wanted] = uses[party];
    // A debt is not kept for one that has nothing to spend it on.
    if (wanted <= std::min(got, guaranteed_[party] * total)) owed_[party] /= 2;
    owed_[party] = std::clamp(owed_[party] + std::min(wanted, guaranteed_[party] * total) - got, Seconds(), 4 * slack);
  }
  const int creditor = owed_[0] >= owed_[1] ? 0 : 1;
  if (owed_[creditor] > slack / 2) yields[1 - creditor] = Yield::optional_work;
  if (owed_[creditor] > 2 * slack) yields[1 - creditor] = Yield::everything;
  return yields;
}

}  // namespace watchword::sched
