#pragma once

#include "camera/stream/live_view.hpp"

namespace watchword::camera {

/// Gives a reader to a camera's live view, or drops it.
using WatchPackets = std::function<void(std::unique_ptr<LivePackets::Reader>)>;

/// Publishes one run of live video to an RTSP server, and waits for its end or for `stop`. It calls `connected` once
/// the server has taken the stream. It fails if the server does, or falls behind.
Result<> publish_rtsp(const WatchPackets& watch, const std::string& url, const std::stop_token& stop,
                      const std::function<void()>& connected);

}  // namespace watchword::camera
