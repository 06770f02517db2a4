#pragma once

#include <string>

#include "base/error.hpp"
#include "base/time.hpp"
#include "sched/job.hpp"

namespace watchword::speech {

struct Urgency {
  sched::Priority priority = sched::Priority::normal;
  MonoTime deadline = sched::never;  ///< For a file's whole result. A stream has none.
  std::string account;               ///< Accounts take turns within a priority.
  std::string token;                 ///< The id of the API token whose quota the sound counts against.
};

/// For sched::JobOptions.
inline std::size_t owner_of(const Urgency& urgency) { return std::hash<std::string>()(urgency.account) | 1U; }

/// From the values of X-Priority and X-Deadline-Ms, which may be empty. The deadline counts from now.
Result<Urgency> read_urgency(std::string_view priority, std::string_view deadline_ms);

/// A priority above the caller's ceiling is lowered to it.
Result<Urgency> read_urgency(std::string_view priority, std::string_view deadline_ms, sched::Priority ceiling);

/// Tells a client why the workers did not run its job.
Error explain(const sched::Failure& failure);

}  // namespace watchword::speech
