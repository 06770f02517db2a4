#pragma once

#include <mutex>

#include "base/problem.hpp"
#include "base/time.hpp"
#include "config/key_ring.hpp"

namespace watchword::store {
class Database;
}

namespace watchword::alerts {

/// HMAC-SHA-256, as bytes.
std::string hmac(std::string_view key, std::string_view message);

/// The secrets from which the keys for links and for Web Push are derived. They lie in the database, encrypted as
/// stored passwords are. A node that can open none adds one, and all nodes accept each that they can open. Safe on any
/// thread; only refresh() waits.
class Keys {
 public:
  Keys(store::Database& database, const std::filesystem::path& key_file) : database_(database), ring_(key_file) {}

  /// Takes up what is stored. If one is `needed` and there is none, makes one.
  Result<> refresh(bool needed);

  /// The first is for new links and subscriptions.
  std::vector<std::string> secrets() const;

  /// The path with a query that lets anyone get it until then. With no secret, it is the path alone.
  std::string sign(const std::string& path, UtcTime expires) const;
  Result<> check(const std::string& path, const std::string& expires, const std::string& signature, UtcTime now) const;

  Problems problems() const;

 private:
  Result<> exchange(config::KeyRing::Need need);
  Result<> load();

  store::Database& database_;
  std::mutex store_mutex_;
  config::KeyRing ring_;

  mutable std::mutex mutex_;
  std::vector<std::string> secrets_;
  std::string fault_;
};

}  // namespace watchword::alerts
