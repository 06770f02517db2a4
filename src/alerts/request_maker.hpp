#pragma once

#include "alerts/push/devices.hpp"
#include "alerts/webhook/poster.hpp"
#include "camera/fleet.hpp"

namespace watchword::alerts {

/// Makes the request for a message at the moment at which it leaves, so with the masks and the rights of that moment,
/// and keeps what its receiver answers. Every call may wait for the database.
class RequestMaker {
 public:
  RequestMaker(store::Database& database, const config::SettingsStore& settings, const camera::Fleet& fleet,
               const Keys& keys, Devices& devices)
      : database_(database), settings_(settings), fleet_(fleet), keys_(keys), devices_(devices) {}

  /// Fails as forbidden if it is never to be sent.
  Result<Request> prepare(const std::string& receiver, const config::Webhook& webhook, const std::string& id,
                          Notice notice) const;
  void settle(const std::string& receiver, std::int64_t visit, const Receipt& receipt) const;

 private:
  Result<Request> prepare_push(const std::string& receiver, const Notice& notice) const;
  /// Empty if there is none that may be shown.
  std::string picture_of(const Notice& notice) const;

  store::Database& database_;
  const config::SettingsStore& settings_;
  const camera::Fleet& fleet_;
  const Keys& keys_;
  Devices& devices_;
};

}  // namespace watchword::alerts
