#pragma once

#include "access/accounts.hpp"
#include "store/shares.hpp"

namespace watchword::server {

/// Tells which share links are in force. Safe on any thread; every call may wait on the database.
class ShareLinks {
 public:
  ShareLinks(const store::Database& database, access::Accounts& accounts) : table_(database), accounts_(accounts) {}

  /// Fails in the same words for one that has ended and one that never was.
  Result<store::Share> find(const std::string& secret) const;

  Result<std::vector<store::Share>> in_force() const;

  /// Removes the others, which frees their footage.
  void sweep() const;

 private:
  bool has_ended(const store::Share& share) const;

  const store::Shares table_;
  access::Accounts& accounts_;
};

}  // namespace watchword::server
