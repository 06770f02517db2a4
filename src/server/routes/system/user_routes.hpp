#pragma once

#include "access/account_list.hpp"
#include "base/json_object.hpp"

namespace watchword::server {

void describe_user(JsonObject& out, const access::User& user);

}  // namespace watchword::server
