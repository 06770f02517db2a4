#pragma once

#include "store/entry.hpp"
#include "store/sql.hpp"

namespace watchword::store {

/// Private to this module. Keeps a row for each track, zone visit and motion between its first event and its end, so
/// that what a dead server left open is found without reading the events. It lives for one transaction.
///
/// A node that seems dead may only be cut off, and bring more events later. So a row that another node has ended
/// stays, and names that end, which the later events correct.
class OpenSpans {
 public:
  OpenSpans(Transaction& sql, std::string node) : sql_(sql), node_(std::move(node)) {}

  /// Stores an event, and sets its id.
  using Insert = std::function<void(Entry&)>;

  enum class Closing { nothing, open_span, ended_already };

  /// Before an event is stored: what it ends. `counts` is false if another node had the camera at its time.
  Closing close(const Entry& event, bool counts);

  /// Before an event is stored: ends what it begins again.
  void end_repeated(const Entry& event, const Insert& insert);

  /// After an event is stored, or for a sighting. Gives the zones that its track is in, if that track was open.
  std::optional<std::vector<std::string>> follow(const Entry& event);

  /// Each takes the rows that it ends; with no `insert`, it only tells whether there are any.
  bool end_earlier_runs(std::int64_t first_uid, const Insert& insert);
  bool end_other_nodes(const Insert& insert);

 private:
  /// Gives the id of the event, or zero if the span has one already.
  std::int64_t end(const Row& span, const Insert& insert);

  Transaction& sql_;
  const std::string node_;
};

}  // namespace watchword::store
