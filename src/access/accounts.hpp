#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "access/account_list.hpp"

namespace watchword::store {
class Database;
}

namespace watchword::access {

/// The account list in the database, and a copy in memory by which requests are checked, during an outage too. Safe on
/// any thread; refresh() and change() wait on the database.
class Accounts {
 public:
  /// The account list as of one moment.
  struct Snapshot {
    struct Key {
      Caller caller;
      std::optional<UtcTime> expires;  ///< Only a session has an end.
    };

    AccountList list;
    std::unordered_map<std::string, Key> keys;         ///< By hash.
    std::unordered_map<std::string, Duration> quotas;  ///< A month's sound, by the id of a token that has a limit.
    std::unordered_map<std::string, Link> links;       ///< By hash. They are apart, since they open far less.
  };

  /// It may run twice.
  using Edit = std::function<Result<>(AccountList&)>;

  /// Holds no account until refresh().
  explicit Accounts(store::Database& database) : database_(database) {}

  /// Takes up what other processes have changed.
  Result<> refresh();

  /// A failure changes nothing.
  Result<> change(const Edit& edit);

  /// Takes a camera from every account and link that is limited to it, so that a later one of that name is not theirs.
  /// Writes nothing if none names it.
  Result<> revoke_camera(const std::string& id);

  std::shared_ptr<const Snapshot> snapshot() const;

  /// There is one listener. Once this returns, the one before is called no more.
  void on_change(std::function<void()> listener);

 private:
  Result<> adopt(const std::string& text);

  store::Database& database_;

  std::mutex change_mutex_;  ///< Keeps an older account list from replacing a newer.
  std::string text_;
  std::function<void()> listener_;

  mutable std::mutex snapshot_mutex_;
  std::shared_ptr<const Snapshot> snapshot_ = std::make_shared<Snapshot>();
};

}  // namespace watchword::access
