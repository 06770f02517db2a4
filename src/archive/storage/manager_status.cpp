// What housekeeping tells of the disk, for the API and for health.
#include <ranges>

#include "archive/storage/manager.hpp"

namespace watchword::archive {

void StorageManager::publish(const std::string& failure) {
  using Severity = Problem::Severity;
  Problems problems;
  if (!failure.empty()) {
    problems.push_back({.kind = "storage.failing",
                        .message = formatted("Recordings cannot be filed or pruned: {}.", failure),
                        .advice = "Check the free space and the permissions of the recordings' disk."});
  }
  const bool far_below =
      disk_.free + disk_.borrowed < room_->reserve - std::min(room_->reserve, usual_reserve(disk_.total)) / 2;
  if (disk_.total > 0 && (exhausted_ || far_below)) {
    problems.push_back(
        {.kind = "storage.low",
         .message =
             formatted("The recordings' disk has {} free, less than storage.reserve ({}), and {}.",
                       spell_bytes(disk_.free), spell_bytes(room_->reserve),
                       exhausted_ ? "no more footage can be pruned" : "old footage goes faster than new footage comes"),
         .advice = "Free some space on that disk, or remove stars.",
         .severity = Severity::warning});
  }
  std::vector<std::string> cameras{""};
  std::ranges::copy(starred_ | std::views::keys, std::back_inserter(cameras));
  for (const std::string& camera : cameras) {
    const std::string filled = limit_filled_by(starred_, camera);
    if (filled.empty()) continue;
    problems.push_back({"storage.starred", camera, "",
                        formatted("Stars keep {}, so new footage is kept only briefly.", filled),
                        "Remove stars or share links, or make more room for footage.", Severity::warning});
  }
  const Mover::Status second = mover_.status();
  if (second.problem && (has_second_ || !settings().second.path.empty())) problems.push_back(*second.problem);
  const std::string error = problems.empty() ? "" : problems.front().message;
  if (cramped_until_) {
    problems.push_back({"storage.cramped", "", "",
                        "The disk has room for less than ten minutes of footage, so new footage soon goes again.",
                        "Free some space on the recordings' disk, or move the recordings to a larger one.",
                        Severity::warning});
  }
  if (const auto& pending = guard_.pending()) {
    problems.push_back(
        {"storage.pending_deletion", "", "",
         formatted("{} That waits until {}.", pending->reason, format_rfc3339(pending->due)),
         "If that is a slip, undo it, and nothing is lost. If it is meant, wait or confirm the deletion.",
         Severity::warning});
  }
  const std::uint64_t limit = overall_limit().value_or(room_->limit() + second_capacity());
  StorageStatus status{
      bytes_in(totals_.value_or(Totals())), disk_.free, disk_.total, room_->reserve, error, limit, guard_.pending()};
  if (has_second_) status.second = StorageStatus::Second{moved_bytes_, second.free_bytes, second.total_bytes};
  status.forecast = forecast(lately_, guard_.limits(), std::min(limit, room_->capacity + second_capacity()), utc_now());
  const std::scoped_lock lock(status_mutex_);
  status_ = std::move(status);
  problems_ = std::move(problems);
}

StorageStatus StorageManager::status() const {
  const Problems writing = writing_problems_();
  const std::scoped_lock lock(status_mutex_);
  StorageStatus status = status_;
  if (!writing.empty()) status.problem = writing.front().message;
  return status;
}

Problems StorageManager::problems() const {
  Problems problems = writing_problems_();
  const std::scoped_lock lock(status_mutex_);
  problems.insert(problems.end(), problems_.begin(), problems_.end());
  return problems;
}

}  // namespace watchword::archive
