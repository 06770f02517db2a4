#include "api/api.hpp"

namespace watchword::api {

Api::Api(HttpServer& server, const config::Server& settings, const Backend& backend)
    : server_(server), guard_(settings) {
  add_camera_routes(router_, backend, changes_);
  add_picture_routes(router_, backend, queries_);
  add_event_routes(router_, backend, history_);
  add_recording_routes(router_, backend, history_);
  add_clip_routes(router_, backend, history_, footage_);
  add_count_route(router_, backend, history_);
  add_status_routes(router_, backend, queries_);
  add_load_route(router_, backend);
  add_metrics_route(router_, backend, queries_);
  add_openai_routes(router_, backend, uploads_);
  add_speech_routes(router_, backend);
  add_onvif_routes(router_, backend);
  add_alert_routes(router_, backend, changes_, history_);
  add_viewer_routes(router_);
  router_.reply("POST", "/api/v1/session", [this](const Call&) { return guard_.start_session(); });

  server_.start([this](const std::shared_ptr<Exchange>& exchange) {
    auto refusal = guard_.refusal(exchange->request());
    refusal ? exchange->respond(std::move(*refusal)) : router_.dispatch(exchange);
  });
}

}  // namespace watchword::api
