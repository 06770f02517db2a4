#pragma once

#include <functional>

#include "camera/onvif/session.hpp"

namespace watchword::onvif {

enum class Notice { doorbell, motion };

/// Subscribes to a camera's events, calls `subscribed`, and then `take` each time that one of them begins. It runs
/// until it fails or is stopped.
Result<> follow_notifications(const Endpoint& endpoint, const std::stop_token& stop,
                              const std::function<void()>& subscribed, const std::function<void(Notice)>& take);

}  // namespace watchword::onvif
