#pragma once

#include "api/live_feed.hpp"
#include "api/router.hpp"
#include "governor/governor.hpp"
#include "store/database.hpp"
#include "store/event_writer.hpp"

namespace watchword::api {

/// What the API serves. All of it outlives the API.
struct Backend {
  camera::Fleet& fleet;
  const store::Database& database;
  const store::EventWriter& event_writer;
  LiveFeed& feed;
  const governor::Governor& governor;
  speech::Service* speech = nullptr;  ///< Null when it is turned off.
};

// One file for each. `changes` takes what alters the configuration; `queries` takes other work that may wait.
void add_camera_routes(Router& router, const Backend& backend, sched::Executor& changes);
void add_picture_routes(Router& router, const Backend& backend, sched::Executor& queries);
void add_event_routes(Router& router, const Backend& backend, sched::Executor& queries);
void add_status_routes(Router& router, const Backend& backend, sched::Executor& queries);
void add_load_route(Router& router, const Backend& backend);
void add_metrics_route(Router& router, const Backend& backend, sched::Executor& queries);
void add_openai_routes(Router& router, const Backend& backend, sched::Executor& uploads);
void add_speech_routes(Router& router, const Backend& backend);
void add_viewer_routes(Router& router);

}  // namespace watchword::api
