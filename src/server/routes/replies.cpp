#include "server/routes/replies.hpp"

#include <nlohmann/json.hpp>

#include "base/format.hpp"
#include "base/log.hpp"
#include "base/number.hpp"
#include "base/url.hpp"

namespace watchword::server {
namespace {

int status_of(Fault fault) {
  switch (fault) {
    case Fault::invalid:
      return 400;
    case Fault::not_found:
      return 404;
    case Fault::conflict:
      return 409;
    case Fault::too_large:
      return 413;
    case Fault::overloaded:
      return 429;
    case Fault::unavailable:
    case Fault::cancelled:
      return 503;
    case Fault::expired:
      return 504;
    case Fault::internal:
      break;
  }
  return 500;
}

std::string code_of(int status) {
  static const std::map<int, std::string> codes{
      {401, "unauthorized"},       {403, "forbidden"},  {404, "not_found"},
      {405, "method_not_allowed"}, {409, "conflict"},   {412, "already_exists"},
      {413, "too_large"},          {429, "overloaded"}, {416, "range_not_satisfiable"},
      {431, "too_large"},          {500, "internal"},   {503, "unavailable"},
      {504, "deadline_exceeded"}};
  return codes.contains(status) ? codes.at(status) : "invalid";
}

nlohmann::json error_object(int status, const std::string& message, const std::string& param) {
  return {{"message", hide_passwords(message)},
          {"type", status < 500 ? "invalid_request_error" : "server_error"},
          {"param", text_or_null(param)},
          {"code", code_of(status)}};
}

}  // namespace

std::string json_text(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

nlohmann::json text_or_null(const std::string& text) { return text.empty() ? nlohmann::json() : nlohmann::json(text); }

Response json_reply(const nlohmann::json& value, int status) { return {status, "application/json", json_text(value)}; }

Response error_reply(int status, const std::string& message, const std::string& param) {
  Response response = json_reply({{"error", error_object(status, message, param)}}, status);
  if (status == 429 || status == 503) response.headers["Retry-After"] = "1";
  if (status == 401) response.headers["WWW-Authenticate"] = "Bearer";
  return response;
}

Response error_reply(const Error& error) {
  Response response = error_reply(status_of(error.fault), error.message, error.param);
  // OpenAI's clients ignore a longer one.
  constexpr std::int64_t longest = 60;
  const std::int64_t seconds = error.retry_after.count();
  if (seconds > 0) response.headers["Retry-After"] = std::to_string(std::min(seconds, longest));
  return response;
}

Response reply_or_error(Result<Response> response) {
  return response ? std::move(*response) : error_reply(response.error());
}

nlohmann::json describe_error(const Error& error) {
  return error_object(status_of(error.fault), error.message, error.param);
}

std::unexpected<Error> bad_field(const std::string& name, std::string_view why) {
  return std::unexpected(Error{Fault::invalid, formatted("{} {}", name, why), name});
}

Error speech_is_off() { return {Fault::not_found, "speech is turned off on this server; see `speech.enabled`"}; }

void guarded(Exchange& exchange, const std::function<void()>& step) try {
  step();
} catch (const std::exception& exception) {
  log::error("a request failed: {}", exception.what());
  exchange.respond(error_reply(500, "the request failed; the server's log says why"));
}

Response bytes_reply(std::string content_type, Result<std::string> bytes) {
  return bytes ? Response{200, std::move(content_type), std::move(*bytes)} : error_reply(bytes.error());
}

Result<nlohmann::json> json_body(std::string_view body) try {
  constexpr int max_depth = 32;
  return nlohmann::json::parse(body, [](int depth, nlohmann::json::parse_event_t, const nlohmann::json&) {
    if (depth > max_depth) throw std::length_error("depth");
    return true;
  });
} catch (const nlohmann::json::parse_error& error) {
  // The library's own message quotes the text, which may be a password.
  return fail(Fault::invalid, "the body is not JSON: it goes wrong at byte {}", error.byte);
} catch (const nlohmann::json::out_of_range&) {
  return fail(Fault::invalid, "a number in the body is too large");
} catch (const std::length_error&) {
  return fail(Fault::invalid, "the body is nested more than 32 deep");
}

Result<int> whole_number(const Request& request, const std::string& name, int least, int most, int absent) {
  const std::string text = field(request.query, name);
  if (text.empty()) return absent;
  const auto number = parse_integer(text);
  if (number && least <= *number && *number <= most) return static_cast<int>(*number);
  return bad_field(name, formatted("must be a whole number from {} to {}", least, most));
}

Result<int> page_size(const Request& request, int absent) {
  return whole_number(request, "limit", 1, std::numeric_limits<int>::max(), absent).transform([](int limit) {
    return std::min(limit, 1000);
  });
}

}  // namespace watchword::server
