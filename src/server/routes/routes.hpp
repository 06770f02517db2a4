#pragma once

#include "access/certificate_pins.hpp"
#include "camera/fleet.hpp"
#include "cluster/directory.hpp"
#include "server/routes/guard.hpp"
#include "server/routes/router.hpp"
#include "speech/batch/service.hpp"

namespace watchword::access {
class Usage;
}

namespace watchword::alerts {
class Service;
}

namespace watchword::cluster {
class Reporter;
}

namespace watchword::review {
class ModeService;
}
namespace watchword::search {
class Describer;
}
namespace watchword::onvif {
class Service;
}

/// The groups of routes, one file for each. What they are given outlives the router. `nodes` and `relay` are null
/// unless the database is shared, and `speech` and `batches` when speech is turned off.
namespace watchword::server {

class LiveFeed;
class Monitoring;
class Relay;

// cameras/
void add_camera_routes(Router& router, config::SettingsStore& settings, const camera::Fleet& fleet,
                       const cluster::Directory* nodes);
void add_picture_routes(Router& router, const camera::Fleet& fleet);
void add_video_route(Router& router, const camera::Fleet& fleet);
void add_stream_routes(Router& router, const camera::Fleet& fleet);
void add_link_routes(Router& router, const camera::Fleet& fleet, access::Accounts& accounts);
/// Where whoever is given a link reaches this server.
std::string origin_for_links(const config::Configuration& configuration, const Request& request);
void add_live_route(Router& router, const camera::Fleet& fleet, LiveFeed& feed, Relay* relay);
void add_tuning_route(Router& router, const camera::Fleet& fleet);
void add_probe_route(Router& router, const config::SettingsStore& settings, const camera::Fleet& fleet, Trust trust);
void add_onvif_routes(Router& router, onvif::Service& onvif, const Trust& trust);
void add_ptz_routes(Router& router, const camera::Fleet& fleet, onvif::Service& onvif, const Trust& trust);

// history/
struct Records {
  store::Database& database;
  archive::Archive& archive;
  const camera::Fleet& fleet;  ///< For past masks, and for removed cameras.
  const cluster::Directory* nodes;

  /// Of the node that has a file.
  std::string node_name(const std::string& id) const;
};

void add_event_routes(Router& router, const store::Database& database);
void add_dismissal_routes(Router& router, const Records& records, config::SettingsStore& settings);
void add_count_route(Router& router, const store::Database& database);
void add_recording_routes(Router& router, const Records& records);
void add_timeline_route(Router& router, const Records& records);
void add_star_routes(Router& router, const Records& records);
void add_clip_routes(Router& router, const Records& records, std::shared_ptr<sched::Ledger> masking);

// review/
void add_visit_routes(Router& router, const Records& records);
void add_preview_route(Router& router, const Records& records, std::shared_ptr<sched::Ledger> ledger);
void add_mode_routes(Router& router, review::ModeService& modes);
void add_track_routes(Router& router, const Records& records, search::Describer& describer);
void add_change_routes(Router& router, const Records& records, std::shared_ptr<sched::Ledger> ledger);

// evidence/
void add_evidence_routes(Router& router, const Records& records, const config::SettingsStore& settings,
                         const access::Gate& gate, std::shared_ptr<sched::Ledger> ledger);

// speech/
void add_speech_routes(Router& router, speech::Service* speech, bool serves_wyoming);
void add_openai_routes(Router& router, speech::Service* speech);
void add_realtime_route(Router& router, speech::Service* speech);
void add_subtitle_route(Router& router, speech::Service* speech);
void add_batch_routes(Router& router, const config::SettingsStore& settings, store::Database& database,
                      speech::Service* speech, batch::Service* batches);

// system/
void add_status_routes(Router& router, const Monitoring& monitoring, const std::atomic<bool>& draining);
void add_metrics_route(Router& router, const Monitoring& monitoring);
void add_node_routes(Router& router, const Records& records, const cluster::Reporter& reporter,
                     const std::atomic<bool>& draining);
void add_alert_routes(Router& router, config::SettingsStore& settings, alerts::Service& alerts,
                      store::Database& database);
void add_session_routes(Router& router, const Guard& guard);
void add_user_routes(Router& router, const access::Gate& gate, access::Usage& usage);
void add_certificate_routes(Router& router, access::CertificatePins& certificates);
void add_viewer_routes(Router& router, const std::vector<std::string>& frame_origins);

}  // namespace watchword::server
