#pragma once

#include "base/error.hpp"
#include "base/time.hpp"

/// Private to this module: paging through rows by time and id, newest first.
namespace watchword::store {

inline constexpr int largest_page = 1000;

/// A page holds the rows before it.
struct Position {
  /// Of the page that `cursor` names, or of the first, among the rows before `to`.
  static Result<Position> of_page(const std::string& cursor, std::optional<UtcTime> to, int limit);

  std::string cursor() const;
  auto operator<=>(const Position&) const = default;

  std::int64_t time_ms = 0;
  std::int64_t id = 0;
};

}  // namespace watchword::store
