#pragma once

#include "archive/clips/masker.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {

/// The id that the route names, which becomes a folder's name. The camera need not exist any more.
Result<std::string> recorded_camera(const Call& call);

/// Refused unless it is of one of the caller's cameras.
Result<events::Event> visible_event(const Records& records, const Call& call, std::int64_t id);

/// Thumbnails, stills and the files of recorded HLS.
void add_past_picture_routes(Router& router, const Records& records, archive::Masker& masker);

}  // namespace watchword::server
