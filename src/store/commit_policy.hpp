#pragma once

#include <functional>
#include <vector>

#include "events/grouping.hpp"

namespace watchword::store {

struct Alert;
class VisitOutbox;

/// What the higher modules decide while events are committed. All of it may be left out. None of it may wait, and all
/// but `announce` runs inside a transaction, which may run twice.
struct CommitPolicy {
  /// The alerts that an event calls for, whatever their cool-downs.
  std::function<std::vector<Alert>(const events::Event&)> find_alerts;
  /// By the settings and the mode of this moment.
  std::function<events::Grouping()> grouping;
  /// Adds the messages that a visit calls for, when it is new or has a new revision.
  std::function<void(const events::Visit&, VisitOutbox&)> add_messages;
  /// After the commit, for each visit that is new or has a new revision.
  std::function<void(const events::Visit&)> announce;
};

}  // namespace watchword::store
