#pragma once

#include "access/accounts.hpp"
#include "app/supervisor.hpp"
#include "camera/fleet.hpp"

/// The connections that this node's cameras have beside their streams.
namespace watchword::app {

/// Publishes each stream link of a camera that is online to the RTSP server at `url`, if there is one.
Supervisor::Tasks restreaming_tasks(const camera::Fleet& fleet, const access::Accounts& accounts,
                                    const std::string& url);

/// Follows the doorbell and the motion of each camera that has `onvif_events`.
Supervisor::Tasks onvif_event_tasks(const camera::Fleet& fleet, const Trust& trust);

}  // namespace watchword::app
