#pragma once

#include "archive/changes/change_search.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {

struct SpotQuery {
  std::string camera;
  Box box;
  TimeRange range;
  std::optional<UtcTime> at;  ///< Of the picture that the box was drawn on. Otherwise it is the range's last.
  int hold_seconds = 60;
};

struct SpotChange {
  std::string camera;
  archive::Change change;
  std::vector<std::int64_t> visits;
};

struct SpotChanges {
  std::vector<SpotChange> changes;
  archive::ChangeAnswer search;
  bool out_of_reach = false;
};

/// Searches the masked footage, and finds who was there at each change. It takes seconds.
Result<SpotChanges> find_spot_changes(const Records& records, const SpotQuery& query,
                                      const std::function<void(double done)>& progress, const std::stop_token& stop);

}  // namespace watchword::server
