#pragma once

#include "server/routes/routes.hpp"

namespace watchword::server {

void add_ptz_routes(Router& router, const Backend& backend);

}  // namespace watchword::server
