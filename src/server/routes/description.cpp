// The API's description, which is made from the routes' own declarations.
#include "base/text.hpp"
#include "config/api_schemas.hpp"
#include "server/routes/router.hpp"

namespace watchword::server {
namespace {

constexpr std::array right_notes{"",
                                 "It needs a login.",
                                 "It needs a login that has the camera.",
                                 "It needs an admin.",
                                 "It needs an admin of the camera.",
                                 "It needs an admin of all cameras."};

void describe_error_reply(JsonObject& out, const Error& error) {
  out.name("Error");
  out.add("error", error, describe_error);
}

Json describe_replies(const Replies& replies, Json& schemas) {
  Json described{{"description", replies.about}};
  for (const auto& [type, schema] : replies.contents) {
    Json& content = described["content"][type.substr(0, type.find(';'))] = Json::object();
    if (Json made = schema ? schema(schemas) : Json(); !made.is_null()) content["schema"] = std::move(made);
  }
  for (const auto& [name, about] : replies.headers)
    described["headers"][name] = {{"description", about}, {"schema", {{"type", "string"}}}};
  return described;
}

Json describe_operation(const Router::Entry& entry, Json& schemas) {
  const Route& route = entry.route;
  Json operation{{"operationId", route.id}, {"summary", route.summary}, {"parameters", Json::array()}};
  if (route.right == Right::anyone) operation["security"] = Json::array();
  if (route.right != Right::anyone) operation["description"] = right_notes.at(std::to_underlying(route.right));

  Input input(operation);
  if (entry.input) entry.input(input);
  if (route.form) route.form(input);
  for (const std::string& segment : entry.segments) {
    if (!segment.starts_with('{')) continue;
    std::string name = segment.substr(1, segment.size() - 2);
    const auto is_it = [&](const Json& parameter) { return parameter["in"] == "path" && parameter["name"] == name; };
    if (std::ranges::none_of(operation["parameters"], is_it)) input.read(Place::path, name, name);
  }

  for (const int status : entry.replies.contents.empty() ? std::vector{204} : route.statuses)
    operation["responses"][std::to_string(status)] = describe_replies(entry.replies, schemas);
  operation["responses"]["default"]["$ref"] = "#/components/responses/Error";
  return operation;
}

}  // namespace

Json Router::description() const {
  Json whole = Json::parse(R"({
    "openapi": "3.1.0",
    "info": {
      "title": "Watchword",
      "version": "1",
      "description": "Once the server has an account or a token, a call needs a bearer token or the cookie from /api/v1/session.",
      "license": {"name": "Apache-2.0", "identifier": "Apache-2.0"}
    },
    "security": [{"token": []}, {}],
    "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}}
  })");
  Json schemas = config::api_schemas();
  for (const Entry& entry : entries_) {
    if (entry.route.id.empty()) continue;
    whole["paths"][entry.route.path][to_lower(entry.route.method)] = describe_operation(entry, schemas);
  }
  whole["components"]["responses"]["Error"] = describe_replies(
      {{json_content(describe_error_reply)}, "A refusal or failure. 429 and 503 come with Retry-After"}, schemas);
  whole["components"]["schemas"] = std::move(schemas);
  return whole;
}

}  // namespace watchword::server
