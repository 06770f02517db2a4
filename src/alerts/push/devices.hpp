#pragma once

#include "access/gate.hpp"
#include "alerts/keys.hpp"
#include "alerts/receiver.hpp"

namespace watchword::alerts {

/// A browser's subscription to Web Push.
struct Device {
  std::string endpoint;
  std::string p256dh;
  std::string auth;
  std::string server_key;  ///< The public key that it subscribed with.
  std::string user;        ///< Empty for the server's token, and for a server that is open.
  std::string login;       ///< A digest that changes with the account's password, or with the token.

  /// As a receiver.
  std::string name() const;
};

/// The scheme and host of a plain http or https address. Empty if it has a login, or anything that parsers differ on.
std::string push_origin(const std::string& endpoint);

/// Whether it belongs to a browser maker's push service, or to one of `hosts`.
bool is_push_service(const std::string& endpoint, const std::vector<std::string>& hosts);

/// The subscriptions of all accounts, kept in the database for all nodes. Safe on any thread; refresh(), add() and
/// remove() wait for the database.
class Devices {
 public:
  static constexpr std::size_t most = 200;
  static constexpr std::size_t most_of_one_account = 10;

  /// `token` is the server's own, or empty.
  Devices(store::Database& database, const access::Gate& gate, std::string token)
      : database_(database), gate_(gate), token_(std::move(token)) {}

  /// Takes up what is stored.
  Result<> refresh();

  /// It replaces one with the same endpoint. An account's oldest makes way if it has too many. Only an owner, who can
  /// add webhooks too, may name a host that is no push service.
  Result<> add(Device device, const access::Caller& caller, const config::Alerts& alerts);
  Result<> remove(const std::string& name);

  /// Those whose accounts still hold, with their rights as of now.
  std::vector<std::pair<Device, Receiver>> current(const config::Alerts& alerts) const;

 private:
  std::optional<std::pair<std::string, access::Rights>> login_of(const Device& device) const;
  bool holds(const Device& device) const;
  Result<> change(const std::function<Result<>(std::vector<Device>&)>& edit);

  store::Database& database_;
  const access::Gate& gate_;
  const std::string token_;
  std::mutex store_mutex_;  ///< Keeps an older read from landing after a newer.
  mutable std::mutex mutex_;
  std::vector<Device> devices_;
};

}  // namespace watchword::alerts
