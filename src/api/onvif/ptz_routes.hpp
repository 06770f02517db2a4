#pragma once

#include "api/routes.hpp"

namespace watchword::api {

void add_ptz_routes(Router& router, const Backend& backend);

}  // namespace watchword::api
