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
nlohmann::json describe_event(const store::Event& event, const Sender& sender);
nlohmann::json describe_alert(const std::string& rule, const store::Event& event, const Sender& sender);

/// What each rule that the event passes would send.
std::vector<store::Alert> find_alerts(const config::Alerts& alerts, const Sender& sender, const store::Event& event);

/// A webhook's body, in the shape that Standard Webhooks recommends.
nlohmann::json envelope(const std::string& type, UtcTime time, const nlohmann::json& data);

/// Bytes that are not UTF-8 are replaced.
std::string payload_text(const nlohmann::json& payload);

}  // namespace watchword::alerts
