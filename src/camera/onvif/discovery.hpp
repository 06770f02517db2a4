#pragma once

#include <stop_token>
#include <vector>

#include "base/error.hpp"

namespace watchword::onvif {

struct FoundDevice {
  std::string url;  ///< Of its device service, at the address that answered.
  std::string name;
  std::string hardware;
};

/// Sends a WS-Discovery probe to `address`, or with none to the multicast group on every IPv4 network of this machine.
/// Waits two seconds for answers, or for the first from an `address`.
Result<std::vector<FoundDevice>> discover(std::string_view address, const std::stop_token& stop);

}  // namespace watchword::onvif
