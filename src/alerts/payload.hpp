#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "config/configuration.hpp"
#include "store/alert_table.hpp"

/// What receivers are told.
namespace watchword::alerts {

/// This server, as others know it.
struct Sender {
  /// `address` is where it listens, and stands in for a missing `public_url`.
  Sender(const config::Configuration& configuration, const std::string& address);

  std::string node;
  std::string url;  ///< With no "/" at its end.
};

/// The API's shape, with whole addresses.
nlohmann::json describe_event(const events::Event& event, const Sender& sender);
nlohmann::json describe_alert(const std::string& rule, const events::Event& event, const Sender& sender);

/// What each rule that the event passes would send.
std::vector<store::Alert> find_alerts(const config::Alerts& alerts, const Sender& sender, const events::Event& event);

}  // namespace watchword::alerts
