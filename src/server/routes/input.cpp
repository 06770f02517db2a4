#include "server/routes/input.hpp"

#include <charconv>

#include "base/number.hpp"
#include "base/text.hpp"
#include "server/http/replies.hpp"

namespace watchword::server {
namespace {

const Request no_request;
const Fields no_fields;

Result<Json> json_body(std::string_view body) try {
  constexpr int max_depth = 32;
  return Json::parse(body, [](int depth, Json::parse_event_t, const Json&) {
    if (depth > max_depth) throw std::length_error("depth");
    return true;
  });
} catch (const Json::parse_error& error) {
  // The library's own message quotes the text, which may be a password.
  return fail(Fault::invalid, "the body is not JSON: it goes wrong at byte {}", error.byte);
} catch (const Json::out_of_range&) {
  return fail(Fault::invalid, "a number in the body is too large");
} catch (const std::length_error&) {
  return fail(Fault::invalid, "the body is nested more than 32 deep");
}

/// What is neither stays text, and is refused as that.
Json flag_from(const std::string& text) {
  const std::string word = to_lower(text);
  if (word == "true" || word == "1") return true;
  return word == "false" || word == "0" ? Json(false) : Json(text);
}

Json number_from(const std::string& text) {
  double number = 0;
  const char* const end = std::to_address(text.end());
  const auto parsed = std::from_chars(text.data(), end, number);
  return parsed.ec == std::errc() && parsed.ptr == end ? Json(number) : Json(text);
}

std::optional<UtcTime> time_from(std::string text) {
  // People leave the "+" of an offset unescaped, which makes it a space.
  if (text.size() > 6 && text[text.size() - 6] == ' ') text[text.size() - 6] = '+';
  return parse_rfc3339(text);
}

bool is_within(double amount, const Rule& rule) {
  return amount >= rule.least.value_or(-HUGE_VAL) && amount <= rule.most.value_or(HUGE_VAL);
}

std::string listed(const auto& names, std::string_view last_joint) {
  std::string list;
  for (std::size_t index = 0; index < names.size(); ++index)
    list += formatted("{}{}", index == 0 ? "" : index + 1 == names.size() ? last_joint : ", ", names[index]);
  return list;
}

}  // namespace

Input::Input(const Request& request, const Fields& path, std::string_view body, const Fields& form)
    : request_(request), path_(path), form_(form), body_(body) {}

Input::Input(Json& operation) : request_(no_request), path_(no_fields), form_(no_fields), operation_(&operation) {}

void Input::range(Place place, TimeRange& range, bool required) {
  read(place, "from", range.from, {.required = required});
  read(place, "to", range.to, {.required = required});
  require(range.from < range.to, "to", "must be later than from");
}

void Input::limit(int& limit) {
  query("limit", limit, {.about = "A page holds at most 1,000", .least = 1, .most = std::numeric_limits<int>::max()});
  limit = std::min(limit, 1000);
}

void Input::settings(Json& target, const char* schema) {
  if (operation_ == nullptr) return take_result(target, json_body(body_));
  (*operation_)["requestBody"]["required"] = true;
  (*operation_)["requestBody"]["content"]["application/json"]["schema"] = JsonObject::reference(schema);
}

void Input::require(bool holds, const std::string& name, std::string_view why) {
  if (!holds && !problem_) problem_ = bad_field(name, why).error();
}

Result<> Input::finish() {
  // A misspelt key comes first, since it is why another is missing.
  const Json given = parsed_.value_or(Json::object());
  for (const auto& [key, value] : given.items()) {
    if (!allows_other_keys_ && !std::ranges::contains(keys_, key))
      return bad_field(key.substr(0, 64), "is not known here; the keys are " + listed(keys_, ", "));
  }
  return problem_ ? std::unexpected(*problem_) : Result<>();
}

std::optional<Json> Input::take(Place place, const std::string& name, const Field& field, const Rule& rule) {
  if (operation_ != nullptr) document(place, name, field, rule);
  if (operation_ != nullptr || (place == Place::body && allows_no_body_ && body_.empty())) return std::nullopt;
  auto given = find(place, name, field.kind, rule);
  if (given ? given->is_null() && rule.nullable : !rule.required) return given;
  auto value = given ? checked(*given, field.kind, rule) : std::nullopt;
  if (!value && place == Place::path && !problem_) problem_ = {Fault::not_found, "the " + name + " must be a number"};
  require(value.has_value(), name, (given ? "must be " : "is needed, as ") + expectation(field.kind, rule));
  return value;
}

std::optional<Json> Input::find(Place place, const std::string& name, Kind kind, const Rule& rule) {
  if (place == Place::body) {
    keys_.push_back(name);
    return parsed_body().contains(name) ? std::optional(parsed_body()[name]) : std::nullopt;
  }
  const std::string text = place == Place::header ? field(request_.headers, to_lower(name))
                           : place == Place::query
                               ? field(request_.query, name)
                               : field(place == Place::path ? path_ : form_, name.substr(0, name.find("[]")));
  const bool is_exact = kind == Kind::text && (place != Place::form || rule.choices.empty());
  const std::string trimmed(trim(text));
  if (is_exact ? text.empty() : trimmed.empty()) return std::nullopt;
  if (kind == Kind::integer)
    return parse_integer(trimmed).transform([](auto whole) { return Json(whole); }).value_or(text);
  if (kind == Kind::flag) return flag_from(trimmed);
  return kind == Kind::number ? number_from(trimmed) : Json(is_exact ? text : trimmed);
}

const Json& Input::parsed_body() {
  if (parsed_) return *parsed_;
  auto parsed = json_body(body_);
  if (parsed && !parsed->is_object()) parsed = fail(Fault::invalid, "the body must be a JSON object");
  take_result(parsed_.emplace(Json::object()), std::move(parsed));
  return *parsed_;
}

std::optional<Json> Input::checked(const Json& value, Kind kind, const Rule& rule) {
  const auto when = [&](bool holds) { return holds ? std::optional(value) : std::nullopt; };
  const auto starts_character = [](unsigned char byte) { return (byte & 0xC0) != 0x80; };
  if (kind == Kind::flag) return when(value.is_boolean());
  if (kind == Kind::texts)
    return when(value.is_array() && is_within(value.size(), rule) && std::ranges::all_of(value, &Json::is_string));
  if (kind == Kind::number || kind == Kind::integer) {
    const double number = value.is_number() ? value.get<double>() : NAN;
    const bool whole = number == std::floor(number) && std::abs(number) < 0x1p63;
    return when(is_within(number, rule) && (kind == Kind::number || whole));
  }
  if (rule.any_scalar && (value.is_number() || value.is_boolean())) return Json(value.dump());
  if (!value.is_string()) return std::nullopt;
  const auto& text = value.get_ref<const std::string&>();
  if (kind == Kind::time) return time_from(text).transform([](UtcTime time) { return Json(to_epoch_ms(time)); });
  if (rule.choices.empty()) return when(is_within(std::ranges::count_if(text, starts_character), rule));
  return when(std::ranges::contains(rule.choices, text));
}

std::string Input::expectation(Kind kind, const Rule& rule) {
  const std::string range = rule.most ? formatted(" from {} to {:.10g}", rule.least.value_or(0), *rule.most) : "";
  const auto most = [&](const char* unit) { return rule.most ? formatted(" of at most {} {}", *rule.most, unit) : ""; };
  const std::array<std::string, 6> wordings{
      "true or false",
      "a whole number" + range,
      "a number" + range,
      rule.choices.empty() ? "text" + most("characters") : listed(rule.choices, " or "),
      "a time such as 2026-01-02T03:04:05Z",
      "a list" + most("texts")};
  return wordings.at(std::to_underlying(kind)) + (rule.nullable ? ", or null" : "");
}

void Input::document(Place place, const std::string& name, const Field& field, const Rule& rule) {
  constexpr std::array types{"boolean", "integer", "number", "string", "string", "array"};
  const std::string bounded = field.kind == Kind::text ? "Length" : field.kind == Kind::texts ? "Items" : "imum";
  const auto bound = [&](double value) { return field.kind == Kind::number ? Json(value) : Json(std::llround(value)); };
  Json schema{{"type", types.at(std::to_underlying(field.kind))}};
  if (field.kind == Kind::time) schema["format"] = "date-time";
  if (field.kind == Kind::texts) schema["items"]["type"] = "string";
  if (rule.least) schema["min" + bounded] = bound(*rule.least);
  if (rule.most) schema["max" + bounded] = bound(*rule.most);
  if (!rule.choices.empty()) schema["enum"] = rule.choices;
  if (name.ends_with("[]")) schema = {{"type", "array"}, {"items", schema}};
  if (place == Place::form && name == "file") schema.update({{"format", "binary"}});
  if (!rule.required && !field.usual.is_null()) schema["default"] = field.usual;
  if (rule.nullable) schema = JsonObject::nullable(schema);
  if (*rule.about != '\0') schema["description"] = rule.about;

  if (place != Place::body && place != Place::form) {
    const char* const where = std::array{"path", "query", "header"}.at(std::to_underlying(place));
    const bool required = rule.required || place == Place::path;
    if (required) schema.erase("default");
    return (*operation_)["parameters"].push_back(
        {{"name", name}, {"in", where}, {"required", required}, {"schema", schema}});
  }
  Json& body = (*operation_)["requestBody"];
  body["required"] = !allows_no_body_;
  Json& object = body["content"][place == Place::body ? "application/json" : "multipart/form-data"]["schema"];
  object["type"] = "object";
  object["properties"][name] = schema;
  if (rule.required) object["required"].push_back(name);
  if (place == Place::body && !allows_other_keys_) object["additionalProperties"] = false;
}

}  // namespace watchword::server
