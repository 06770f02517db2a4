#pragma once

#include "base/url.hpp"
#include "config/alert_settings.hpp"
#include "config/keys/keys.hpp"

namespace watchword::config {

/// Takes HOST or HOST:PORT.
std::optional<Address> parse_remote(const std::string& host, int usual_port);
Url read_web_address(const Field& field, const std::string& text, std::string_view example);

Value declare_webhook(Webhook& webhook);

/// A key that is spelled only when it is set.
inline Value only_if(bool is_set, Value value) {
  if (!is_set) value.current = nullptr;
  return value;
}

}  // namespace watchword::config
