#pragma once

#include "server/http/http.hpp"
#include "store/shares.hpp"

/// What a share link opens. These pages have no script, and hold no text of any user's.
namespace watchword::server {

/// `secret` is the one that the share was found by.
Response share_page(const store::Share& share, const std::string& secret, const std::chrono::time_zone& zone);

/// For a link that has ended, or never was one, or else for a failure that may pass.
Response share_refusal_page(const Error& error);

}  // namespace watchword::server
