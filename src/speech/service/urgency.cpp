#include "speech/service/urgency.hpp"

#include <algorithm>

#include "base/number.hpp"
#include "base/text.hpp"

namespace watchword::speech {

Result<Urgency> read_urgency(std::string_view priority, std::string_view deadline_ms) {
  Urgency urgency;
  if (const std::string name = to_lower(trim(priority)); !name.empty()) {
    const auto found = std::ranges::find(sched::priority_names, name);
    if (found == sched::priority_names.end()) {
      return std::unexpected(Error{Fault::invalid, "X-Priority must be low, normal, high or critical", "X-Priority"});
    }
    urgency.priority = static_cast<sched::Priority>(found - sched::priority_names.begin());
  }
  if (!trim(deadline_ms).empty()) {
    constexpr std::chrono::milliseconds longest = std::chrono::days(30);
    const auto count = parse_integer(trim(deadline_ms));
    if (!count || *count < 1 || *count > longest.count()) {
      return std::unexpected(Error{Fault::invalid,
                                   "X-Deadline-Ms must be a whole number of milliseconds from now, up to 30 days",
                                   "X-Deadline-Ms"});
    }
    urgency.deadline = mono_now() + std::chrono::milliseconds(*count);
  }
  return urgency;
}

Result<Urgency> read_urgency(std::string_view priority, std::string_view deadline_ms, sched::Priority ceiling) {
  return read_urgency(priority, deadline_ms).transform([&](Urgency urgency) {
    urgency.priority = std::min(urgency.priority, ceiling);
    return urgency;
  });
}

Error explain(const sched::Failure& failure) {
  const auto overloaded = [&](std::string message) {
    return Error{Fault::overloaded, std::move(message), "",
                 std::chrono::ceil<std::chrono::seconds>(failure.retry_after)};
  };
  switch (failure.cause) {
    case sched::Cause::too_late:
      return overloaded("the result would come after the deadline; try again later, or allow more time");
    case sched::Cause::too_many_jobs:
    case sched::Cause::too_many_bytes:
    case sched::Cause::too_much_work:
      return overloaded("more work waits than speech.max_wait allows; try again later");
    case sched::Cause::evicted:
      return overloaded("the job gave its place to one of higher priority; try again later");
    case sched::Cause::fell_behind:
      return overloaded(
          "the server has less CPU time than it expected, so the result would come after the deadline; try again "
          "later, or allow more time");
    case sched::Cause::expired:
      return {Fault::expired, "the transcription could not be done by the deadline; allow more time"};
    case sched::Cause::shut_down:
      return {Fault::unavailable, "the server is stopping"};
    case sched::Cause::cancelled:
      return {Fault::cancelled, "the transcription was cancelled"};
    case sched::Cause::exception:
      break;
  }
  return {Fault::internal, "transcription failed"};
}

}  // namespace watchword::speech
