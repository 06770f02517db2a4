#include "cluster/placement.hpp"

#include <algorithm>
#include <map>

namespace watchword::cluster {
namespace {

constexpr int most_moves = 8;

/// Loads that are within this much of the highest count as even.
constexpr double tolerance = 0.2;

class Scales {
 public:
  explicit Scales(const std::vector<Host>& hosts) : hosts_(hosts) {}

  double load(const Host& host, double more = 0) { return (costs_[host.id] + more) / host.cores; }
  void add(const std::string& host, double cost) { costs_[host] += cost; }

  const Host& lightest(double more) {
    return *std::ranges::min_element(hosts_, {}, [&](const Host& host) { return load(host, more); });
  }

  const Host& heaviest() {
    return *std::ranges::max_element(hosts_, {}, [&](const Host& host) { return load(host); });
  }

 private:
  const std::vector<Host>& hosts_;
  std::map<std::string, double> costs_;
};

bool move_one(Scales& scales, std::vector<Charge>& charges) {
  const Host& from = scales.heaviest();
  const Host& to = scales.lightest(0);
  if (scales.load(to) >= (1 - tolerance) * scales.load(from)) return false;
  Charge* best = nullptr;
  double lowest_peak = scales.load(from);
  for (Charge& charge : charges) {
    if (charge.host != from.id || charge.tenure < (to.is_new ? Tenure::recent : Tenure::long_standing)) continue;
    // A move that only swaps the two hosts' parts would be undone by noise.
    if (scales.load(to, charge.cost) >= scales.load(from, -charge.cost / 2)) continue;
    const double peak = std::max(scales.load(from, -charge.cost), scales.load(to, charge.cost));
    if (peak >= lowest_peak) continue;
    lowest_peak = peak;
    best = &charge;
  }
  if (best == nullptr) return false;
  scales.add(from.id, -best->cost);
  scales.add(to.id, best->cost);
  best->host = to.id;
  best->tenure = Tenure::fresh;
  return true;
}

}  // namespace

std::vector<Charge> place(const std::vector<Host>& hosts, std::vector<Charge> charges) {
  if (hosts.empty()) return charges;
  std::ranges::sort(charges, {},
                    [](const Charge& charge) { return std::pair(-charge.cost, std::string_view(charge.camera)); });
  Scales scales(hosts);
  for (const Charge& charge : charges) scales.add(charge.host, charge.cost);
  for (Charge& charge : charges) {
    if (!charge.host.empty()) continue;
    charge.host = scales.lightest(charge.cost).id;
    charge.tenure = Tenure::fresh;
    scales.add(charge.host, charge.cost);
  }
  for (int moves = 0; moves < most_moves && move_one(scales, charges);) ++moves;
  return charges;
}

}  // namespace watchword::cluster
