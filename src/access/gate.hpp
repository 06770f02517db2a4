#pragma once

#include "access/accounts.hpp"
#include "access/throttle.hpp"

namespace watchword::access {

/// What a request shows to get in: the values of these headers.
struct Credentials {
  std::string authorization;
  std::string cookies;
  bool on_loopback = true;  ///< Of the listener. Any other is never open, even once the last account is removed.

  /// Absent unless the authorization has that scheme.
  std::optional<std::string_view> bearer() const;
  std::string_view cookie(std::string_view name) const;
};

/// Tells who is calling, for HTTP and gRPC alike. Safe on any thread; nothing here waits.
class Gate {
 public:
  /// `token` is the server's own, or empty.
  Gate(std::string token, Accounts& accounts) : token_(std::move(token)), accounts_(accounts) {}

  bool has_accounts() const { return !accounts_.snapshot()->list.users.empty(); }
  bool has_token() const { return !token_.empty(); }
  Accounts& accounts() const { return accounts_; }

  /// Fails if a listener beyond loopback would be open to all. `what` names it, as in "gRPC on 0.0.0.0".
  Result<> check_exposure(std::string_view what) const;

  /// Absent for a stranger.
  std::optional<Caller> identify(const Credentials& credentials, UtcTime now = utc_now()) const;

  /// Counts a request against its token's rate limit. Fails as overloaded.
  Result<> charge(const Caller& caller, MonoTime now = mono_now()) const;

 private:
  const std::string token_;
  Accounts& accounts_;
  mutable Throttle requests_;
};

}  // namespace watchword::access
