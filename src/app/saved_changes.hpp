#pragma once

#include <mutex>

#include "base/problem.hpp"
#include "config/configuration.hpp"
#include "config/key_ring.hpp"
#include "store/database.hpp"

namespace watchword::app {

/// The changes made over the API, as the database holds them for all nodes, with their secrets encrypted.
/// One caller at a time, but for problems().
class SavedChanges {
 public:
  SavedChanges(store::Database& database, const config::Server& settings);

  /// Lays them over the file's settings. Fails for a file that seems cut off since the last run.
  Result<config::Configuration> load(const config::Configuration& declared);

  /// The same, or empty if nobody else has saved any since.
  Result<std::optional<config::Configuration>> catch_up(const config::Configuration& current);

  /// Fails as a conflict if another node has saved since.
  Result<> save(const config::Configuration& changed);

  /// Encrypts what an earlier version left readable, and changes nothing else.
  Result<> encrypt_stored();

  /// Secrets that cannot be decrypted, or encrypted.
  Problems problems() const;

 private:
  struct Text {
    std::string stored;
    std::string decrypted;
  };

  Result<Text> read();
  Result<> write(const std::string& text);
  Result<> exchange_keys(config::KeyRing::Need need);
  void scrub() const;
  void take_note(const config::Configuration& configuration);

  store::Database& database_;
  const std::filesystem::path folder_;
  config::KeyRing keys_;
  Text known_;
  std::string outline_;    ///< Of this node's file, as stored.
  std::string key_fault_;  ///< Why the key file cannot be used.

  mutable std::mutex mutex_;
  Problems problems_;
};

}  // namespace watchword::app
