#include "server/routes/accounts/account_fields.hpp"

#include <nlohmann/json.hpp>

#include "config/field.hpp"
#include "server/routes/replies.hpp"

namespace watchword::server {
namespace {

using nlohmann::json;

/// Its place among the names.
std::optional<int> choice_of(const json& value, std::span<const std::string_view> names) {
  const auto found = value.is_string() ? std::ranges::find(names, value.get<std::string>()) : names.end();
  return found == names.end() ? std::nullopt : std::optional<int>(found - names.begin());
}

Result<std::optional<access::CameraSet>> read_cameras(const json& list) {
  constexpr std::size_t most_cameras = 1000;
  if (list.is_null()) return std::nullopt;
  if (!list.is_array() || list.size() > most_cameras || !std::ranges::all_of(list, &json::is_string)) {
    return bad_field("cameras", formatted("must be a list of at most {} cameras' ids, or null for all", most_cameras));
  }
  auto cameras = list.get<access::CameraSet>();
  for (const std::string& id : cameras) {
    if (const auto fault = config::id_fault(id)) return bad_field("cameras", "must hold ids, and an id " + *fault);
  }
  return cameras;
}

}  // namespace

Result<json> object_body(std::string_view body, const std::vector<std::string>& keys) {
  return json_body(body).and_then([&](json object) -> Result<json> {
    const std::string known = json(keys).dump();
    if (!object.is_object()) return fail(Fault::invalid, "the body must be a JSON object; its keys are {}", known);
    for (const auto& [key, value] : object.items()) {
      if (!std::ranges::contains(keys, key)) return fail(Fault::invalid, "the body may have only the keys {}", known);
    }
    return object;
  });
}

Result<> require_texts(const json& body, const std::vector<std::string>& keys) {
  for (const std::string& key : keys) {
    if (!body.value(key, json()).is_string()) return bad_field(key, "must be given, as text");
  }
  return {};
}

Result<access::Rights> read_rights(const json& body, access::Rights rights) {
  if (body.contains("role")) {
    const auto role = choice_of(body["role"], access::role_names);
    if (!role) return bad_field("role", "must be admin or viewer");
    rights.role = static_cast<access::Role>(*role);
  }
  if (!body.contains("cameras")) return rights;
  return read_cameras(body["cameras"]).transform([&](auto cameras) {
    return access::Rights{rights.role, std::move(cameras)};
  });
}

Result<access::Token> read_token(const json& body) {
  constexpr int most = access::Token::most_requests_per_minute;
  const json label = body.value("label", json(""));
  if (!label.is_string()) return bad_field("label", "must be text");
  const auto priority = choice_of(body.value("max_priority", json("normal")), sched::priority_names);
  if (!priority) return bad_field("max_priority", "must be low, normal, high or critical");
  const json limit = body.value("requests_per_minute", json());
  if (!limit.is_null() && (!limit.is_number() || limit < 1 || limit > most || limit != limit.get<int>())) {
    return bad_field("requests_per_minute",
                     formatted("must be a whole number from 1 to {}, or null for no limit", most));
  }
  return access::Token{.label = label,
                       .max_priority = static_cast<sched::Priority>(*priority),
                       .requests_per_minute = limit.is_null() ? 0 : limit.get<int>()};
}

json describe_user(const std::string& name, const access::Rights& rights) {
  return {{"name", text_or_null(name)},
          {"role", access::role_names.at(std::to_underlying(rights.role))},
          {"cameras", rights.cameras ? json(*rights.cameras) : json()}};
}

json describe_token(const access::User& user, const access::Token& token) {
  return {{"id", token.id},
          {"user", user.name},
          {"label", token.label},
          {"max_priority", sched::priority_names.at(std::to_underlying(token.max_priority))},
          {"requests_per_minute", token.requests_per_minute > 0 ? json(token.requests_per_minute) : json()},
          {"created", format_rfc3339(token.created)}};
}

}  // namespace watchword::server
