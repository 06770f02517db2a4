#pragma once

#include <nlohmann/json_fwd.hpp>

#include "api/http.hpp"
#include "base/error.hpp"

namespace watchword::api {

/// Bytes that are not UTF-8 are replaced, so no name or message can make this fail.
std::string json_text(const nlohmann::json& value);

Response json_reply(const nlohmann::json& value, int status = 200);
Response error_reply(int status, const std::string& message, const std::string& param = {});
Response error_reply(const Error& error);

/// The bytes as they are, or the error.
Response bytes_reply(std::string content_type, Result<std::string> bytes);

Result<nlohmann::json> json_body(const Request& request);

/// A query parameter from `least` to `most`, or `absent`.
Result<int> whole_number(const Request& request, const std::string& name, int least, int most, int absent);

}  // namespace watchword::api
