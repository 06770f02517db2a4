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

bool move_one(Scales& scales, std::vector<CameraLoad>& camera_loads) {
  const Host& from = scales.heaviest();
  const Host& to = scales.lightest(0);
  if (scales.load(to) >= (1 - tolerance) * scales.load(from)) return false;
  CameraLoad* best = nullptr;
  double lowest_peak = scales.load(from);
  for (CameraLoad& camera_load : camera_loads) {
    if (camera_load.host != from.id || camera_load.tenure < (to.is_new ? Tenure::recent : Tenure::long_standing))
      continue;
    // A move that only swaps the two hosts' parts would be undone by noise.
    if (scales.load(to, camera_load.cost) >= scales.load(from, -camera_load.cost / 2)) continue;
    const double peak = std::max(scales.load(from, -camera_load.cost), scales.load(to, camera_load.cost));
    if (peak >= lowest_peak) continue;
    lowest_peak = peak;
    best = &camera_load;
  }
  if (best == nullptr) return false;
  scales.add(from.id, -best->cost);
  scales.add(to.id, best->cost);
  best->host = to.id;
  best->tenure = Tenure::fresh;
  return true;
}

}  // namespace

std::vector<CameraLoad> place(const std::vector<Host>& hosts, std::vector<CameraLoad> camera_loads) {
  if (hosts.empty()) return camera_loads;
  std::ranges::sort(camera_loads, {}, [](const CameraLoad& camera_load) {
    return std::pair(-camera_load.cost, std::string_view(camera_load.camera));
  });
  Scales scales(hosts);
  for (const CameraLoad& camera_load : camera_loads) scales.add(camera_load.host, camera_load.cost);
  for (CameraLoad& camera_load : camera_loads) {
    if (!camera_load.host.empty()) continue;
    camera_load.host = scales.lightest(camera_load.cost).id;
    camera_load.tenure = Tenure::fresh;
    scales.add(camera_load.host, camera_load.cost);
  }
  for (int moves = 0; moves < most_moves && move_one(scales, camera_loads);) ++moves;
  return camera_loads;
}

}  // namespace watchword::cluster
