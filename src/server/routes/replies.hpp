#pragma once

#include <nlohmann/json_fwd.hpp>

#include "base/error.hpp"
#include "server/http/http.hpp"

namespace watchword::server {

/// Bytes that are not UTF-8 are replaced, so no name or message can make this fail.
std::string json_text(const nlohmann::json& value);

/// Null for an empty text.
nlohmann::json text_or_null(const std::string& text);

Response json_reply(const nlohmann::json& value, int status = 200);
Response error_reply(int status, const std::string& message, const std::string& param = {});
Response error_reply(const Error& error);

/// The response, or the error.
Response reply_or_error(Result<Response> response);

/// What stands under "error" in such a reply.
nlohmann::json describe_error(const Error& error);

/// Such as: limit "must be a number".
std::unexpected<Error> bad_field(const std::string& name, std::string_view why);

Error speech_is_off();

/// Runs a step that answers last, if at all, and answers for it if it throws.
void guarded(Exchange& exchange, const std::function<void()>& step);

/// The bytes as they are, or the error.
Response bytes_reply(std::string content_type, Result<std::string> bytes);

Result<nlohmann::json> json_body(std::string_view body);

/// A query parameter from `least` to `most`, or `absent`.
Result<int> whole_number(const Request& request, const std::string& name, int least, int most, int absent);

/// The query's "limit", cut down to the largest page.
Result<int> page_size(const Request& request, int absent);

}  // namespace watchword::server
