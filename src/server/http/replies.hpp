#pragma once

#include <nlohmann/json_fwd.hpp>

#include "base/error.hpp"
#include "base/json_object.hpp"
#include "server/http/http.hpp"

namespace watchword::server {

Response json_reply(const Json& value, int status = 200);
Response error_reply(int status, const std::string& message, const std::string& param = {});
Response error_reply(const Error& error);

/// What stands under "error" in such a reply.
void describe_error(JsonObject& out, const Error& error);

/// Such as: limit "must be a number".
std::unexpected<Error> bad_field(const std::string& name, std::string_view why);

/// Runs a step that answers last, if at all, and answers for it if it throws.
void guarded(Exchange& exchange, const std::function<void()>& step);

/// The bytes as they are, or the error.
Response bytes_reply(std::string content_type, Result<std::string> bytes);

}  // namespace watchword::server
