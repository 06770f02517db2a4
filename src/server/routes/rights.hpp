#pragma once

#include "server/routes/router.hpp"

/// Who may call which route.
namespace watchword::server {

/// The login page's files, and the health checks that balancers make, hold nothing private.
bool is_public(const Request& request);

/// For Router::dispatch(). A route that is not known here needs an admin of all cameras.
std::optional<Response> check_rights(const std::string& route, const Call& call);

Response not_your_camera();

}  // namespace watchword::server
