#include "api/routes.hpp"

namespace watchword::api {

void add_onvif_routes(Router& /*router*/, const Backend& /*backend*/) {}

}  // namespace watchword::api
