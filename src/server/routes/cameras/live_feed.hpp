#pragma once

#include <deque>
#include <map>
#include <vector>

#include "access/caller.hpp"
#include "base/json_object.hpp"
#include "camera/services.hpp"
#include "events/visit.hpp"
#include "server/http/send_queue.hpp"

namespace watchword::server {

struct LiveQuery {
  std::string camera;
  int history = 0;
  int tuning = 0;
};

struct CameraFrame {
  std::string camera;
  camera::Observation observation;
};

/// Its camera and its times.
void add_moment(JsonObject& out, const CameraFrame& frame);

/// Tells WebSocket clients of tracks, events, visits, captions and changes. A slow client skips tracks and captions,
/// never events. Safe on any thread; nothing here waits.
class LiveFeed {
 public:
  /// How much of each camera's tracks is kept for replay().
  static constexpr Duration history_age = std::chrono::seconds(10);
  static constexpr std::size_t history_frames = 300;

  /// Sends these cameras' recent tracks, oldest first, for a client whose video runs behind. The cameras share half of
  /// the send queue's room equally, and what does not fit is left off at the old end. Call it before subscribe().
  void replay(SendQueue& queue, const std::vector<std::string>& cameras);

  /// An empty `camera` stands for all that `rights` allow. With `tuning`, the client is also told why.
  void subscribe(const std::shared_ptr<SendQueue>& queue, std::string camera, access::Rights rights = {},
                 bool tuning = false);

  void publish_tracks(const std::string& camera, const camera::Observation& observation);
  void publish_event(const events::Event& event);
  void publish_visit(const events::Visit& visit);
  void publish_mode_changed();
  void publish_caption(const std::string& camera, const std::string& text, bool final);
  void publish_cameras_changed();

  bool is_followed(const std::string& camera) { return !queues_of(camera).empty(); }
  bool is_tuned(const std::string& camera) { return !queues_of(camera, true).empty(); }

 private:
  struct Subscriber {
    std::weak_ptr<SendQueue> queue;
    std::string camera;
    access::Rights rights;
    bool tuning;
  };

  using History = std::deque<std::shared_ptr<const camera::Observation>>;

  std::vector<std::shared_ptr<SendQueue>> queues_of(const std::string& camera, bool tuning = false);
  History history_of(const std::string& camera);

  /// A camera that is gone adds nothing more, so this drops its history whole.
  void forget_old_tracks();

  /// The message is made only if someone listens.
  void publish(const std::string& camera, const std::string& topic, const std::function<Json()>& make,
               bool tuning = false);

  std::mutex mutex_;
  std::vector<Subscriber> subscribers_;
  std::map<std::string, History> histories_;
};

}  // namespace watchword::server
