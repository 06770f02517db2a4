#pragma once

#include "events/event.hpp"

namespace watchword::store {

/// An event on its way through the writer, the spool and the commit, with what only they need to know.
struct Entry : events::Event {
  Entry(events::Event event = {}, std::int64_t unique_id = 0, std::int64_t lease_epoch = 0)
      : Event(std::move(event)), uid(unique_id), epoch(lease_epoch) {}

  std::int64_t uid;    ///< An event whose uid is stored already is not stored again. Zero for none.
  std::int64_t epoch;  ///< Of the lease under which it was raised. Zero where cameras are not shared.

  /// It says only that its track, or else motion, was still there. It keeps its place among the events, but has no
  /// type or uid, and is not kept.
  bool is_sighting = false;

  // Set by the commit.
  bool superseded = false;              ///< It was not stored, since another node had the camera at its time.
  std::vector<std::string> fired;       ///< The rules whose alerts were stored with it.
  std::vector<std::string> suppressed;  ///< Those that it matched during their cool-down.
};

}  // namespace watchword::store
