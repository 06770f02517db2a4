#include "server/http/replies.hpp"

#include <nlohmann/json.hpp>

#include "base/format.hpp"
#include "base/log.hpp"
#include "base/url.hpp"

namespace watchword::server {
namespace {

int status_of(Fault fault) {
  switch (fault) {
    case Fault::invalid:
      return 400;
    case Fault::forbidden:
      return 403;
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

void add_error(JsonObject& out, int status, const std::string& message, const std::string& param) {
  static constexpr std::array<std::string_view, 2> types{"invalid_request_error", "server_error"};
  out.add("message", hide_passwords(message));
  out.add("type", Choice{types[status < 500 ? 0 : 1], types});
  out.add("param", text_or_null(param), "The parameter or key path at fault");
  out.add("code", code_of(status));
}

struct Refusal {
  int status = 0;
  std::string message;
  std::string param;
};

void describe_refusal(JsonObject& out, const Refusal& refusal) {
  add_error(out, refusal.status, refusal.message, refusal.param);
}

}  // namespace

Response json_reply(const Json& value, int status) { return {status, "application/json", json_text(value)}; }

Response error_reply(int status, const std::string& message, const std::string& param) {
  Response response = json_reply({{"error", to_json(Refusal{status, message, param}, describe_refusal)}}, status);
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

void describe_error(JsonObject& out, const Error& error) {
  add_error(out, status_of(error.fault), error.message, error.param);
}

std::unexpected<Error> bad_field(const std::string& name, std::string_view why) {
  return std::unexpected(Error{Fault::invalid, formatted("{} {}", name, why), name});
}

void guarded(Exchange& exchange, const std::function<void()>& step) try {
  step();
} catch (const std::exception& exception) {
  log::error("a request failed: {}", exception.what());
  exchange.respond(error_reply(500, "the request failed; the server's log says why"));
}

Response bytes_reply(std::string content_type, Result<std::string> bytes) {
  return bytes ? Response{200, std::move(content_type), std::move(*bytes)} : error_reply(bytes.error());
}

}  // namespace watchword::server
