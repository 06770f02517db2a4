#include "archive/storage/prune_log.hpp"

#include "base/disk_budget.hpp"
#include "base/log.hpp"

namespace watchword::archive {

void PruneLog::add(const store::Recording& file, const std::string& reason) {
  Sum& sum = sums_[{file.camera, reason}];
  const TimeRange before = sum.footage.value_or(TimeRange{file.start, file.end});
  sum.footage = {std::min(before.from, file.start), std::max(before.to, file.end)};
  sum.bytes += file.bytes;
  ++sum.count;
}

void PruneLog::add(const store::Pruned& pruned) { sums_[{pruned.what, "past " + pruned.limit}].count += pruned.count; }

void PruneLog::write_due(MonoTime now) {
  for (auto& [key, sum] : sums_) {
    const auto& [subject, reason] = key;
    const std::int64_t much = sum.footage ? 100 : 10'000;
    if (sum.count == 0 || (now < sum.due && sum.count < much)) continue;
    if (sum.footage) {
      log::info("camera \"{}\": pruned {} files ({}) from {} to {}: {}", subject, sum.count, spell_bytes(sum.bytes),
                format_rfc3339(sum.footage->from), format_rfc3339(sum.footage->to), reason);
    } else {
      log::info("pruned {} {}: {}", sum.count, subject, reason);
    }
    sum = {.due = now + std::chrono::minutes(10)};
  }
}

void PruneLog::flush() {
  for (auto& entry : sums_) entry.second.due = {};
  write_due(mono_now());
  sums_.clear();
}

}  // namespace watchword::archive
