#include "archive/storage/retention.hpp"

#include <ranges>

namespace watchword::archive {
namespace {

/// For one limit in one call, so that a long backlog holds up nothing else. The next call goes on.
constexpr std::size_t files_at_once = 1000;
constexpr int files_in_a_page = 200;
constexpr int spare_files = 5000;

UtcTime aged(UtcTime now, Duration age) { return now - std::chrono::ceil<UtcTime::duration>(age); }

}  // namespace

std::uint64_t bytes_in(std::span<const store::Recording> recordings) {
  return std::ranges::fold_left(recordings | std::views::transform(&store::Recording::bytes), 0UL, std::plus());
}

std::uint64_t bytes_in(const std::map<std::string, std::uint64_t>& by_camera) {
  return std::ranges::fold_left(by_camera | std::views::values, 0UL, std::plus());
}

std::vector<Retention::Demand> Retention::age_demands(const Totals& totals, const Limits& all, UtcTime now) {
  std::vector<Demand> demands;
  for (const std::string& camera : totals | std::views::keys) {
    const config::FootageLimits limits = limits_of(camera, all.cameras, all.overall);
    if (!limits.max_age) continue;
    store::RecordingQuery query{.camera = camera};
    if (limits.event_footage_age > limits.max_age) {
      query.range.to = aged(now, *limits.event_footage_age);
      demands.push_back({query, "past storage.event_footage_age"});
      const config::Recording rolls = all.cameras.contains(camera) ? all.cameras.at(camera) : config::Recording();
      query.uneventful_within = std::chrono::ceil<UtcTime::duration>(std::max(rolls.pre_roll, rolls.post_roll));
    }
    query.range.to = aged(now, *limits.max_age);
    demands.push_back({query, "past storage.max_age"});
  }
  return demands;
}

Result<> Retention::meet_sizes(const Totals& totals, const Limits& limits, const std::string& overall_name,
                               const Take& take) const {
  std::optional<Totals> starred;
  const auto meet = [&](const std::string& camera, std::uint64_t bytes, std::optional<std::uint64_t> limit,
                        const std::string& name) -> Result<std::uint64_t> {
    if (!limit || bytes <= *limit) return 0;
    if (!starred) {
      auto found = catalog_.starred_bytes();
      if (!found) return std::unexpected(found.error());
      starred = std::move(*found);
    }
    const std::uint64_t kept = (camera.empty() ? bytes_in(*starred) : (*starred)[camera]) + unstarred_share(*limit);
    return take({{.camera = camera}, "past " + name, less(bytes, std::max(*limit, kept))});
  };
  std::uint64_t all = 0;
  for (const auto& [camera, bytes] : totals) {
    const auto freed =
        meet(camera, bytes, limits_of(camera, limits.cameras, limits.overall).max_bytes, "its storage.max_size");
    if (!freed) return std::unexpected(freed.error());
    all += less(bytes, *freed);
  }
  return meet("", all, limits.overall.footage.max_bytes, overall_name).transform([](std::uint64_t) {});
}

Result<std::vector<store::Recording>> Retention::choose(Demand demand, std::size_t most,
                                                        const std::set<store::Recording>& taken) const {
  std::vector<store::Recording> chosen;
  store::RecordingQuery& query = demand.query;
  query.limit = files_in_a_page;
  query.unstarred = true;
  while (demand.bytes > 0 && chosen.size() < most) {
    const auto page = catalog_.find_filed(query);
    if (!page) return page;
    for (const store::Recording& each : *page) {
      if (demand.bytes == 0 || each.end > query.range.to || taken.contains(each)) continue;
      if (demand.in_first && catalog_.layout().is_in_first(each) != *demand.in_first) continue;
      chosen.push_back(each);
      demand.bytes = less(demand.bytes, each.bytes);
    }
    if (std::ssize(*page) < query.limit) break;
    query.after = page->back();
  }
  return chosen;
}

Result<std::uint64_t> Retention::prune(const Demand& demand, std::size_t most) {
  return choose(demand, most).and_then([&](const std::vector<store::Recording>& chosen) {
    return remove(chosen, demand.reason).transform([&] { return bytes_in(chosen); });
  });
}

Result<> Retention::prune_by_age(const Limits& limits, UtcTime now) {
  return catalog_.bytes().and_then([&](const Totals& totals) -> Result<> {
    for (const Demand& demand : age_demands(totals, limits, now)) {
      if (const auto pruned = prune(demand, files_at_once); !pruned) return std::unexpected(pruned.error());
    }
    return {};
  });
}

// All at once, or the overall limit would take from other cameras what one camera's own limit has yet to free.
Result<> Retention::prune_by_size(const Limits& limits, const std::string& overall_name) {
  return catalog_.bytes().and_then([&](const Totals& totals) {
    return meet_sizes(totals, limits, overall_name, [this](const Demand& demand) { return prune(demand, SIZE_MAX); });
  });
}

Result<std::map<std::string, Retention::Due>> Retention::survey(const Limits& limits, UtcTime now,
                                                                const std::string& overall_name) const {
  std::map<std::string, Due> due;
  std::set<store::Recording> taken;
  const Take count = [&](const Demand& demand) {
    return choose(demand, SIZE_MAX, taken).transform([&](const std::vector<store::Recording>& chosen) {
      for (const store::Recording& each : chosen) {
        Due& sum = due[each.camera];
        ++sum.files;
        sum.bytes += each.bytes;
        sum.length += each.end - each.start;
        sum.reasons.insert(demand.reason);
      }
      taken.insert(chosen.begin(), chosen.end());
      return bytes_in(chosen);
    });
  };
  auto totals = catalog_.bytes();
  if (!totals) return std::unexpected(totals.error());
  for (const Demand& demand : age_demands(*totals, limits, now)) {
    const auto bytes = count(demand);
    if (!bytes) return std::unexpected(bytes.error());
    (*totals)[demand.query.camera] = less((*totals)[demand.query.camera], *bytes);
  }
  return meet_sizes(*totals, limits, overall_name, count).transform([&] { return due; });
}

Retention::Demand Retention::of_first_disk(std::uint64_t bytes) const {
  if (!catalog_.layout().has_second()) return {.bytes = bytes};
  return {.query = {.range = {oldest_unmoved_, store::all_time.to}}, .bytes = bytes, .in_first = true};
}

Result<std::uint64_t> Retention::free_second(std::uint64_t bytes) {
  return prune({.reason = "to make room for newer footage in the second folder", .bytes = bytes, .in_first = false},
               SIZE_MAX);
}

std::vector<store::Recording> Retention::free(std::uint64_t bytes) {
  auto chosen = choose(of_first_disk(bytes), SIZE_MAX);
  if (!chosen) {
    chosen.emplace();
    for (auto each = spares_.begin(); each != spares_.end() && bytes > 0; ++each) {
      if (catalog_.layout().has_second() && !catalog_.layout().is_in_first(*each)) continue;
      chosen->push_back(*each);
      bytes = less(bytes, each->bytes);
    }
  }
  std::ignore = remove(*chosen, "to make room for newer footage on a full disk");
  return std::move(*chosen);
}

Result<> Retention::delete_footage(const std::string& camera) {
  return prune({{.camera = camera}, "deleted on request"}, SIZE_MAX).transform([](std::uint64_t) {});
}

Result<> Retention::prepare_for_outage() {
  return catalog_.find_filed({.range = of_first_disk(0).query.range, .limit = spare_files, .unstarred = true})
      .transform([&](const std::vector<store::Recording>& oldest) { spares_ = {oldest.begin(), oldest.end()}; });
}

Result<> Retention::remove(std::span<const store::Recording> recordings, const std::string& reason) {
  for (const store::Recording& recording : recordings) {
    spares_.erase(recording);
    log_.add(recording, reason);
  }
  return catalog_.remove(recordings);
}

}  // namespace watchword::archive
