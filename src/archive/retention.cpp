#include "archive/retention.hpp"

#include <ranges>

namespace watchword::archive {
namespace {

constexpr int files_at_once = 200;
constexpr int spare_files = 5000;

/// The first of `oldest` that add up to `bytes`. They are added to `taken`.
template <class Range>
std::vector<store::Recording> first_worth(const Range& oldest, std::uint64_t bytes, std::uint64_t& taken) {
  std::vector<store::Recording> chosen;
  for (auto each = oldest.begin(); each != oldest.end() && taken < bytes; ++each) {
    chosen.push_back(*each);
    taken += each->bytes;
  }
  return chosen;
}

UtcTime aged(UtcTime now, Duration age) { return now - std::chrono::ceil<UtcTime::duration>(age); }

}  // namespace

FootageLimits limits_of(const std::string& camera, const SettingsByCamera& cameras, const Settings& overall) {
  FootageLimits limits = cameras.contains(camera) ? cameras.at(camera).limits : FootageLimits();
  if (!limits.max_age) limits.max_age = overall.footage.max_age;
  if (!limits.event_footage_age) limits.event_footage_age = overall.footage.event_footage_age;
  return limits;
}

Result<> Retention::prune_by_age(const SettingsByCamera& cameras, UtcTime now) {
  const auto totals = shelf_.bytes();
  if (!totals) return std::unexpected(totals.error());
  for (const std::string& camera : *totals | std::views::keys) {
    const FootageLimits limits = limits_of(camera, cameras, settings_);
    if (!limits.max_age) continue;
    const Duration longest = std::max(*limits.max_age, limits.event_footage_age.value_or(Duration()));
    Result<> pruned = prune_before({.camera = camera}, aged(now, longest));
    if (pruned && longest > *limits.max_age) {
      const CameraSettings rolls = cameras.contains(camera) ? cameras.at(camera) : CameraSettings();
      const auto margin = std::chrono::ceil<UtcTime::duration>(std::max(rolls.pre_roll, rolls.post_roll));
      pruned = prune_before({.camera = camera, .uneventful_within = margin}, aged(now, *limits.max_age));
    }
    if (!pruned) return pruned;
  }
  return {};
}

/// One batch, so that a long backlog holds up nothing else. The next call goes on.
Result<> Retention::prune_before(store::RecordingQuery query, UtcTime limit) {
  query.range.to = limit;
  query.limit = files_at_once;
  query.unstarred = true;
  return shelf_.find_filed(query).and_then([&](std::vector<store::Recording> found) {
    std::erase_if(found, [&](const store::Recording& recording) { return recording.end > limit; });
    return remove(found);
  });
}

Result<> Retention::prune_by_size(const SettingsByCamera& cameras) {
  const auto totals = shelf_.bytes();
  if (!totals) return std::unexpected(totals.error());
  std::uint64_t all = 0;
  for (const auto& [camera, bytes] : *totals) {
    const std::uint64_t excess =
        bytes - std::min(bytes, limits_of(camera, cameras, settings_).max_bytes.value_or(bytes));
    std::uint64_t freed = 0;
    if (auto pruned = prune_bytes(camera, excess, freed); !pruned) return pruned;
    all += bytes - std::min(bytes, freed);
  }
  std::uint64_t freed = 0;
  return prune_bytes("", all - std::min(all, settings_.footage.max_bytes.value_or(all)), freed);
}

Result<> Retention::prune_bytes(const std::string& camera, std::uint64_t bytes, std::uint64_t& freed) {
  while (freed < bytes) {
    const auto oldest = shelf_.find_filed({.camera = camera, .limit = files_at_once, .unstarred = true});
    if (!oldest) return std::unexpected(oldest.error());
    if (oldest->empty()) break;
    if (auto removed = remove(first_worth(*oldest, bytes, freed)); !removed) return removed;
  }
  return {};
}

std::uint64_t Retention::free(std::uint64_t bytes) {
  std::uint64_t freed = 0;
  if (!prune_bytes("", bytes, freed)) std::ignore = remove(first_worth(spares_, bytes, freed));
  return freed;
}

Result<> Retention::prepare_for_outage() {
  return shelf_.find_filed({.limit = spare_files, .unstarred = true})
      .transform([&](const std::vector<store::Recording>& oldest) { spares_ = {oldest.begin(), oldest.end()}; });
}

Result<> Retention::remove(std::span<const store::Recording> recordings) {
  for (const store::Recording& recording : recordings) spares_.erase(recording);
  return shelf_.remove(recordings);
}

}  // namespace watchword::archive
