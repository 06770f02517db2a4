#pragma once

#include "store/alert_table.hpp"

namespace watchword::store {

/// What each receiver has been told of one visit, and what each rule has made of it, as texts that the alerts write.
using VisitRecords = std::map<std::string, std::string>;

/// Stores visits' messages in the transaction that stores the visits. Its calls throw as the transaction's do.
class VisitOutbox {
 public:
  VisitOutbox(Transaction& sql, const std::string& node) : sql_(sql), node_(node) {}

  VisitRecords records(const events::Visit& visit) const;
  /// Those of the camera's previous visit.
  VisitRecords records_before(const events::Visit& visit) const;
  /// When a doorbell or sensor was last set off in it.
  UtcTime last_trigger(const events::Visit& visit) const;

  void record(const events::Visit& visit, const std::string& receiver, const std::string& state);
  void add(const events::Visit& visit, const Alert& alert);

 private:
  Transaction& sql_;
  const std::string& node_;
};

/// The id that a chat service gave a visit's message, by which it can be edited. Empty if there is none.
Result<std::string> remote_message(const Database& database, std::int64_t visit, const std::string& receiver);
Result<> set_remote_message(const Database& database, std::int64_t visit, const std::string& receiver,
                            const std::string& id);

}  // namespace watchword::store
