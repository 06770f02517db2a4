#include "alerts/mqtt/topics.hpp"

#include <mosquitto.h>

#include "base/text.hpp"
#include "base/url.hpp"

namespace watchword::alerts {

std::string topic_level(const std::string& name) {
  // A broker drops a client for a character that MQTT forbids.
  if (mosquitto_validate_utf8(name.data(), static_cast<int>(name.size())) != MOSQ_ERR_SUCCESS)
    return percent_encode(name);
  std::string level;
  for (const char& message : name) {
    level += std::string_view("/+#%").contains(message) ? percent_encode({&message, 1}) : std::string(1, message);
  }
  return level;
}

// A broker need not take a client id of more than 23 messages and digits.
Topics::Topics(const config::Mqtt& settings, const std::string& node)
    : base(settings.prefix + "/" + topic_level(node)),
      discovery(settings.discovery_prefix),
      id("watchword" + sha256(base).substr(0, 14)) {}

}  // namespace watchword::alerts
