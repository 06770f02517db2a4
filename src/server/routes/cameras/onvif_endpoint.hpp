#pragma once

#include "camera/onvif/address.hpp"
#include "config/config.hpp"

namespace watchword::server {

/// A configured camera's ONVIF address, with its login.
Result<onvif::Endpoint> endpoint_of(const config::Camera& settings, const Trust& trust);

}  // namespace watchword::server
