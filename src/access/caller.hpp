#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <string>

#include "sched/job.hpp"

namespace watchword::access {

enum class Role { viewer, admin };
inline constexpr std::array<std::string_view, 2> role_names{"viewer", "admin"};

using CameraSet = std::set<std::string>;

struct Rights {
  Role role = Role::admin;
  std::optional<CameraSet> cameras;  ///< Absent for all, those added later included.

  bool sees(const std::string& camera) const { return !cameras || cameras->contains(camera); }
  bool is_admin() const { return role == Role::admin; }

  /// An admin who is not limited to certain cameras may do anything.
  bool is_owner() const { return is_admin() && !cameras; }

  /// Whether these allow all that `other` does.
  bool covers(const Rights& other) const {
    return role >= other.role && (!cameras || (other.cameras && std::ranges::includes(*cameras, *other.cameras)));
  }

  bool operator==(const Rights&) const = default;
};

/// Who makes a request. The default is the holder of the server's own token.
struct Caller {
  std::string name;  ///< Empty when no account is behind it.
  Rights rights;
  sched::Priority max_priority = sched::Priority::critical;
  int requests_per_minute = 0;  ///< Zero for no limit.
  std::string key_hash;         ///< Names the account's session or API token.
  std::string account;          ///< Marks what the account stores. A later account of the same name has another.
  std::string token;            ///< The id of its API token, if it has one.

  bool operator==(const Caller&) const = default;
};

}  // namespace watchword::access
