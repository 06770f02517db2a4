#pragma once

#include "alerts/keys.hpp"
#include "alerts/receiver.hpp"
#include "review/mode_service.hpp"
#include "store/alert_table.hpp"

/// What receivers are told.
namespace watchword::alerts {

/// This server, as others know it.
struct Sender {
  /// `address` is where it listens, and stands in for a missing `public_url`.
  Sender(const config::Configuration& configuration, const std::string& address, const Keys* signer);

  /// The whole address of a picture or clip, which opens with no login for a while.
  std::string link_to(const std::string& path) const;

  /// Such as "14:02", or long afterwards "2026-01-02 14:02".
  std::string clock_time(UtcTime time) const;

  std::string node;
  std::string url;  ///< With no "/" at its end.
  std::string time_zone;
  UtcTime now = utc_now();
  Duration link_life;
  const Keys* keys;
};

/// All that decides who is told of what, as of one moment.
struct Situation {
  std::shared_ptr<const review::ModeState> state;
  Sender sender;
  std::vector<Receiver> receivers;

  const config::Alerts& alerts() const { return state->configuration.alerts(); }

  /// The enabled rules of this type, `visit` or `health`, for a camera, and last the devices' own.
  std::vector<std::pair<std::string, const config::AlertRule*>> rules_for(const std::string& type,
                                                                          const std::string& camera) const;
};

// The API's shapes, with whole addresses.
Json describe_event(const events::Event& event, const Sender& sender);
Json describe_visit(const events::Visit& visit, const Sender& sender);

/// What every alert has. `key` tells it from all others, and stays the same through its updates.
Json begin_alert(const std::string& key, const std::string& rule, const Sender& sender);
Json describe_alert(const std::string& rule, const events::Event& event, const Sender& sender);
Json describe_alert(const std::string& rule, const events::Visit& visit, const Sender& sender);

/// Adds one receiver's message. `message` has its key, and whichever else of its members apply.
void address_to(const Receiver& receiver, const std::string& type, UtcTime time, Json data,
                store::WebhookMessage message, store::Alert& alert);

/// What each rule that the event passes would send.
std::vector<store::Alert> find_alerts(const Situation& situation, const events::Event& event);

}  // namespace watchword::alerts
