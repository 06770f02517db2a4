#pragma once

#include <map>
#include <thread>

#include "access/accounts.hpp"

namespace watchword::access {

/// Counts the sound that each API token has had transcribed this month, and holds it to its quota. The counts reach the
/// database, and other nodes, within a few seconds. Safe on any thread.
class Usage {
 public:
  Usage(store::Database& database, const Accounts& accounts);
  ~Usage();

  /// Fails as overloaded, with "quota" as its param, if that much is not left. Zero asks whether any is, and less gives
  /// back. Never waits.
  Result<> charge(const std::string& token, Duration sound);

  Duration used(const std::string& token) const;

  /// Stores this node's counts and reads the others'. Waits for the database.
  Result<> synchronise();

 private:
  using Counts = std::map<std::string, std::chrono::milliseconds>;

  store::Database& database_;
  const Accounts& accounts_;
  std::mutex storing_;
  mutable std::mutex mutex_;
  Counts totals_;  ///< With those that are not stored yet.
  Counts unstored_;
  std::jthread thread_;
};

}  // namespace watchword::access
