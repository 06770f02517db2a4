#pragma once

#include "base/json_object.hpp"
#include "store/records.hpp"

namespace watchword::server {

void describe_star(JsonObject& out, const store::Star& star);

}  // namespace watchword::server
