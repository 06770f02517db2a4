#include "sched/queue.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

namespace watchword::sched {

Queue::Place Queue::locate(const JobOptions& job, Clock::time_point rank, const Jobs& running,
                           const CanWait& can_wait) const {
  const std::size_t own = std::to_underlying(job.priority);
  const Jobs& peers = lines_[own].jobs;
  Place place{peers.end(), rank, {}};
  for (std::size_t level = own; level < lines_.size(); ++level) place.ahead = place.ahead + lines_[level].work;
  for (std::size_t level = 0; level < own; ++level) {
    for (const Job& aged : lines_[level].jobs) {
      if (aged.rank > rank) break;
      place.ahead = place.ahead + Amount::of(aged.options);
    }
  }
  // Each owner's units before the place in hand, in whole thousandths so that they compare exactly.
  std::map<std::size_t, std::int64_t> before;
  const auto units_of = [](const Job& each) { return std::llround(1000 * Amount::of(each.options).units); };
  if (job.owner != 0) {
    for (const Jobs* jobs : {&running, &peers}) {
      for (const Job& each : *jobs) before[each.options.owner] += units_of(each);
    }
  }
  for (; place.before != peers.begin(); --place.before) {
    const Job& passed = *std::prev(place.before);
    std::int64_t lead = 0;
    if (job.owner != 0) {
      const std::int64_t theirs = before[passed.options.owner] -= units_of(passed);
      lead = theirs - before[job.owner];
    }
    const Amount without = place.ahead - Amount::of(passed.options);
    const bool goes_first = lead == 0 ? passed.rank > rank : lead > 0;
    if (!goes_first || !can_wait(passed, without + Amount::of(job), lead > 0)) {
      place.rank = std::max(place.rank, passed.rank);
      break;
    }
    place.rank = std::min(place.rank, passed.rank);
    place.ahead = without;
  }
  return place;
}

Amount Queue::work_in_turns_with(std::size_t owner) const {
  if (owner == 0) return work();
  std::map<std::size_t, Amount> owners;
  for (const Line& line : lines_) {
    for (const Job& job : line.jobs) owners[job.options.owner] = owners[job.options.owner] + Amount::of(job.options);
  }
  const double own = owners[owner].units;
  Amount total;
  for (const auto& [each, theirs] : owners) {
    // Each owner gets a turn before the newcomer's second, so many owners together still fill the queue.
    const double share = theirs.jobs > 0 ? std::min(1.0, own / std::max(theirs.units, 1e-9) + 1 / theirs.jobs) : 1;
    total = total + Amount{theirs.jobs * share, theirs.units * share, theirs.stated_seconds};
  }
  return total;
}

void Queue::insert(Jobs& from, const Place& place) {
  const auto job = from.begin();
  if (job->options.deadline != never) job->among_deadlines = deadlines_.emplace(job->options.deadline, job);
  Line& line = lines_[std::to_underlying(job->options.priority)];
  line.jobs.splice(place.before, from, job);
  line.work = line.work + Amount::of(job->options);
  job->rank = place.rank;
  job->waiting = true;
  ++count_;
  bytes_ += job->options.bytes;
}

void Queue::move(Jobs::iterator job, Jobs& to) {
  if (job->options.deadline != never) deadlines_.erase(job->among_deadlines);
  Line& line = lines_[std::to_underlying(job->options.priority)];
  to.splice(to.end(), line.jobs, job);
  line.work = line.jobs.empty() ? Amount() : line.work - Amount::of(job->options);  // Rounding must not add up.
  job->waiting = false;
  --count_;
  bytes_ -= job->options.bytes;
}

bool Queue::has(const Filter& filter) const {
  return std::ranges::any_of(lines_, [&](const Line& line) { return std::ranges::any_of(line.jobs, filter); });
}

Jobs::iterator Queue::first(const Filter& filter) {
  std::optional<Jobs::iterator> best;
  for (Line& line : lines_) {
    const auto job = filter ? std::ranges::find_if(line.jobs, filter) : line.jobs.begin();
    if (job != line.jobs.end() && (!best || job->rank <= (*best)->rank)) best = job;
  }
  return *best;
}

std::vector<Jobs::iterator> Queue::in_order() {
  std::vector<Jobs::iterator> all;
  all.reserve(count_);
  for (Line& line : lines_ | std::views::reverse) {
    for (auto job = line.jobs.begin(); job != line.jobs.end(); ++job) all.push_back(job);
  }
  std::ranges::stable_sort(all, {}, &Job::rank);
  return all;
}

std::vector<Jobs::iterator> Queue::evictable(int highest_priority) {
  std::vector<Jobs::iterator> found;
  for (int level = 0; level <= highest_priority; ++level) {
    for (auto job = lines_[level].jobs.begin(); job != lines_[level].jobs.end(); ++job) {
      if (!job->options.continuation) found.push_back(job);
    }
  }
  std::ranges::stable_sort(found, {}, [](Jobs::iterator job) { return std::pair(job->options.priority, job->since); });
  return found;
}

Amount Queue::work() const {
  Amount total;
  for (const Line& line : lines_) total = total + line.work;
  return total;
}

}  // namespace watchword::sched
