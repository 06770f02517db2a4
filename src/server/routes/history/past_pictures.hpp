#pragma once

#include "archive/clips/masker.hpp"
#include "server/routes/routes.hpp"
#include "store/visits.hpp"

namespace watchword::server {

/// The id that the route names, which becomes a folder's name. The camera need not exist any more.
Result<std::string> recorded_camera(const Call& call);

/// Both are refused unless it is of one of the caller's cameras.
Result<events::Event> visible_event(const Records& records, const Call& call, std::int64_t id);
Result<events::Visit> visible_visit(const Records& records, const Call& call, std::int64_t id);

/// Thumbnails, visits' pictures, stills and the files of recorded HLS.
void add_past_picture_routes(Router& router, const Records& records, archive::Masker& masker);

}  // namespace watchword::server
