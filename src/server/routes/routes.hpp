#pragma once

#include "access/certificate_pins.hpp"
#include "overload/governor.hpp"
#include "server/routes/live_feed.hpp"
#include "server/routes/router.hpp"
#include "store/database.hpp"
#include "store/event_writer.hpp"

namespace watchword::alerts {
class Service;
}

namespace watchword::batch {
class Service;
}

namespace watchword::cluster {
class Directory;
class Reporter;
}  // namespace watchword::cluster

namespace watchword::health {
class Monitor;
}

namespace watchword::onvif {
class Service;
}

namespace watchword::server {

/// What the API serves. All of it outlives the API.
struct Backend {
  camera::Fleet& fleet;
  store::Database& database;
  archive::Archive& archive;
  const store::EventWriter& event_writer;
  LiveFeed& feed;
  const overload::Governor& governor;
  speech::Service* speech = nullptr;  ///< Null when it is turned off.
  alerts::Service* alerts = nullptr;
  onvif::Service* onvif = nullptr;
  batch::Service* batches = nullptr;          ///< Null when speech is turned off.
  const cluster::Directory* nodes = nullptr;  ///< Null unless the database is shared.
  const cluster::Reporter* reporter = nullptr;
  const std::atomic<bool>* draining = nullptr;
  access::CertificatePins* certificates = nullptr;
  const health::Monitor* health = nullptr;
  std::shared_ptr<sched::Ledger> masking = std::make_shared<sched::Ledger>();  ///< Of footage that is encoded again.
};

/// What only the node that runs a camera knows of it.
nlohmann::json describe_camera_state(camera::Camera& camera);

nlohmann::json describe_recorder(const archive::RecorderStatus& status);

// One file for each. `changes` takes what alters the configuration, `history` what waits on the database, and `footage`
// what waits on the recordings' disk. `queries` takes other work that is too slow for the network thread.
void add_camera_routes(Router& router, const Backend& backend, sched::Executor& changes);
void add_picture_routes(Router& router, const Backend& backend, sched::Executor& queries);
void add_event_routes(Router& router, const Backend& backend, sched::Executor& history,
                      std::function<void(const std::shared_ptr<SendQueue>&, const Request&)> follow_other_nodes = {});
void add_recording_routes(Router& router, const Backend& backend, sched::Executor& history);
void add_clip_routes(Router& router, const Backend& backend, sched::Executor& history, sched::Executor& footage);
void add_count_route(Router& router, const Backend& backend, sched::Executor& history);
void add_status_routes(Router& router, const Backend& backend, sched::Executor& queries);
void add_load_route(Router& router, const Backend& backend);
void add_metrics_route(Router& router, const Backend& backend, sched::Executor& queries);
void add_openai_routes(Router& router, const Backend& backend, sched::Executor& uploads);
void add_speech_routes(Router& router, const Backend& backend);
void add_onvif_routes(Router& router, const Backend& backend);
void add_alert_routes(Router& router, const Backend& backend, sched::Executor& changes, sched::Executor& history);
void add_video_route(Router& router, const Backend& backend, sched::Executor& queries);
void add_tuning_route(Router& router, const Backend& backend);
void add_probe_route(Router& router, const Backend& backend);
void add_batch_routes(Router& router, const Backend& backend, sched::Executor& batches, sched::Executor& history);
void add_node_routes(Router& router, const Backend& backend, sched::Executor& history, sched::Executor& node_footage);
void add_viewer_routes(Router& router);

}  // namespace watchword::server
