#pragma once

#include "archive/clips/masker.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {

/// The id that the route names, which becomes a folder's name. The camera need not exist any more.
Result<std::string> recorded_camera(const Call& call);

/// Thumbnails, stills and the files of recorded HLS.
void add_past_picture_routes(Router& router, const Backend& backend, sched::Executor& history, sched::Executor& footage,
                             archive::Masker& masker);

}  // namespace watchword::server
