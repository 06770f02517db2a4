#pragma once

#include "events/visit.hpp"
#include "store/database.hpp"

namespace watchword::store {

/// Empty fields match everything. The times go by a visit's start: `from` is inclusive and `to` exclusive.
struct VisitQuery {
  std::string camera;
  std::string label;
  std::string zone;
  std::optional<events::Severity> severity;
  std::string text;  ///< Words that must all have been said in one breath.
  std::optional<UtcTime> from;
  std::optional<UtcTime> to;
  bool unseen = false;
  int limit = 100;
  std::string cursor;
  std::optional<std::set<std::string>> among;  ///< If set, and `camera` is not, only these cameras' visits are found.
  std::string account;                         ///< Whose seen state counts.
};

struct VisitPage {
  std::vector<events::Visit> visits;  ///< Newest first.
  std::set<std::int64_t> seen;
  std::string next;  ///< Empty on the last page.
  UtcTime as_of;     ///< No visit that was raised by then is missing.
};

/// Reads visits, and keeps which of them each account has seen. Safe on many threads; every call may block.
class Visits {
 public:
  explicit Visits(const Database& database) : database_(database) {}

  Result<VisitPage> find(const VisitQuery& query) const;
  /// A page of that one.
  Result<VisitPage> find_one(std::int64_t id, const std::string& account = {}) const;
  /// One camera's that overlap the range, oldest first.
  Result<std::vector<events::Visit>> during(const std::string& camera, TimeRange range, int limit = 1000) const;
  /// The JPEG of its best frame. Empty if none is stored.
  Result<std::string> picture(std::int64_t id) const;

  Result<> mark_seen(const std::string& account, std::int64_t id) const;
  /// All that were raised by `as_of`, or by now.
  Result<> mark_all_seen(const std::string& account, std::optional<UtcTime> as_of) const;

 private:
  const Database& database_;
};

}  // namespace watchword::store
