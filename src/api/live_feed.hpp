#pragma once

#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "api/outlet.hpp"
#include "camera/services.hpp"

namespace watchword::api {

/// Tells WebSocket clients of tracks, events and changes. A slow client skips tracks, never events. Safe on any
/// thread; nothing here waits.
class LiveFeed {
 public:
  /// An empty `camera` stands for all.
  void subscribe(const std::shared_ptr<Outlet>& outlet, std::string camera);

  void publish_tracks(const std::string& camera, const camera::Observation& observation);
  void publish_event(const store::Event& event);
  void publish_cameras_changed();

 private:
  struct Subscriber {
    std::weak_ptr<Outlet> outlet;
    std::string camera;
  };

  /// The message is made only if someone listens.
  void publish(const std::string& camera, const std::string& topic, const std::function<nlohmann::json()>& make);

  std::mutex mutex_;
  std::vector<Subscriber> subscribers_;
};

}  // namespace watchword::api
