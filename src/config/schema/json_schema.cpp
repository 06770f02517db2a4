#include "base/format.hpp"
#include "config/api_schemas.hpp"
#include "config/client_input.hpp"
#include "config/file_schema.hpp"
#include "config/keys/keys.hpp"
#include "config/limits.hpp"

namespace watchword::config {
namespace {

using nlohmann::json;
using Kind = Value::Kind;

enum class Input { file, replacement, patch };

/// An editor has no use for the manual's links.
std::string without_links(std::string_view markdown) {
  std::string text(markdown);
  for (auto close = text.find("]("); close != std::string::npos; close = text.find("](")) {
    text.erase(close, text.find(')', close) + 1 - close);
    text.erase(text.rfind('[', close), 1);
  }
  return text;
}

/// A schema's patterns have no flag for this.
std::string in_any_case(const std::vector<std::string_view>& words) {
  std::string pattern;
  for (const std::string_view word : words) {
    if (!pattern.empty()) pattern += '|';
    for (const char letter : word) pattern += {'[', letter, static_cast<char>(std::toupper(letter)), ']'};
  }
  return pattern;
}

json ranged(json types, const Value& value) {
  return {{"type", std::move(types)}, {"minimum", value.least}, {"maximum", value.most}};
}

json array_of(json item, double least, double most) {
  return {{"type", json::array({"array"})},
          {"items", std::move(item)},
          {"minItems", static_cast<int>(least)},
          {"maxItems", static_cast<int>(most)}};
}

json input_schema(const Value& value, Input input, bool nullable);

json input_map_schema(const Value& value, Input input) {
  json schema = {{"type", json::array({"object"})}, {"additionalProperties", false}};
  for (const Setting& key : value.keys) {
    const bool required = key.is(trait::required) && input != Input::patch;
    json& property = schema["properties"][key.name] = input_schema(key.value, input, !required);
    property["description"] = without_links(key.meaning);
    if (required) schema["required"].push_back(key.name);
    if (key.is(trait::secret) && input != Input::file) property["writeOnly"] = true;
    if (input == Input::file && !required && key.value.fallback.empty() && !key.value.current.is_null()) {
      property["default"] = key.value.current;
    }
  }
  return schema;
}

/// Each keyword applies to one type only, so one schema holds all the ways to write a value.
json input_schema(const Value& value, Input input, bool nullable) {
  const json scalar = {"string", "number", "boolean"};
  const auto or_text = [&](json schema, const std::string& pattern) {
    schema["type"].push_back("string");
    schema["pattern"] = "^(" + pattern + ")$" + (input == Input::file ? R"(|\$\{\w+\})" : "");
    return schema;
  };
  const json number = json::array({"number"});
  json schema;
  switch (value.kind) {
    case Kind::text:
      schema = {{"type", scalar}, {"maxLength", limits::text_bytes}};
      break;
    case Kind::choice:
      schema = or_text({{"examples", value.choices}}, in_any_case(value.choices));
      break;
    case Kind::flag:
      schema = or_text(ranged(json::array({"boolean", "integer"}), {.most = 1}),
                       in_any_case({"true", "false", "yes", "no", "on", "off"}) + "|0|1");
      break;
    case Kind::integer:
      schema = or_text(ranged(json::array({"integer"}), value), "[0-9]+");
      break;
    case Kind::number:
      schema = or_text(ranged(number, value), "[0-9.]+([eE]-?[0-9]+)?");
      break;
    case Kind::share:
      schema = or_text(ranged(number, value), R"([0-9.]+\s*%?)");
      break;
    case Kind::duration:
    case Kind::size:
      if (!value.needs_unit) schema = value.kind == Kind::size ? json{{"type", number}} : ranged(number, value);
      schema = or_text(schema, R"([0-9.][0-9.\sA-Za-z]*)");
      break;
    case Kind::words:
      schema = array_of({{"type", scalar}}, 0, limits::words);
      if (!value.choices.empty()) schema["items"]["examples"] = value.choices;
      schema["type"].insert(schema["type"].end(), scalar.begin(), scalar.end());
      break;
    case Kind::point:
      schema = array_of(input_schema({.kind = Kind::number, .most = 1}, input, false), 2, 2);
      break;
    case Kind::list:
      schema = array_of(input_schema(value.item[0], input, false), value.least, value.most);
      if (value.item[0].kind != Kind::map) break;
      // One map may stand alone.
      schema.update(input_map_schema(value.item[0], input));
      schema["type"].push_back("array");
      break;
    case Kind::named:
      schema = {{"type", json::array({"object"})},
                {"maxProperties", static_cast<int>(value.most)},
                {"propertyNames", {{"minLength", 1}, {"maxLength", limits::name_bytes}}},
                {"additionalProperties",
                 input_schema(value.item[0], input,
                              input == Input::patch || value.item[0].keys_with(trait::required).empty())}};
      if (input != Input::file) break;
      schema["type"].push_back("array");
      schema["maxItems"] = 0;
      break;
    case Kind::map:
      schema = input_map_schema(value, input);
      break;
  }
  if (nullable) schema["type"].push_back("null");
  if (schema["type"].size() == 1) schema["type"] = json(schema["type"][0]);
  return schema;
}

/// Describes replies, which have one spelling for each value.
struct ReplySchemas {
  /// A part that has a name goes into `components`.
  json refer_to(const Value& value) {
    json schema = describe(value);
    if (value.name.empty()) return schema;
    components[std::string(value.name)] = std::move(schema);
    return {{"$ref", formatted("#/components/schemas/{}", value.name)}};
  }

  json describe(const Value& value) {
    switch (value.kind) {
      case Kind::flag:
        return {{"type", "boolean"}};
      case Kind::integer:
        return ranged("integer", value);
      case Kind::number:
      case Kind::share:
        return ranged("number", value);
      case Kind::choice:
        return {{"type", "string"}, {"enum", value.choices}};
      case Kind::words:
        return {{"type", "array"},
                {"items", describe({.kind = from_structs && !value.choices.empty() ? Kind::choice : Kind::text,
                                    .choices = value.choices})}};
      case Kind::point:
        return {{"type", "array"}, {"items", ranged("number", {.most = 1})}, {"minItems", 2}, {"maxItems", 2}};
      case Kind::list:
        return {{"type", "array"}, {"items", refer_to(value.item[0])}};
      case Kind::named:
        return {{"type", "object"}, {"additionalProperties", refer_to(value.item[0])}};
      case Kind::map:
        return describe_map(value, trait::required);
      default:
        return {{"type", "string"}};
    }
  }

  /// The keys that have one of the traits `present` are in every reply.
  json describe_map(const Value& value, unsigned present) {
    json schema = {{"type", "object"}, {"additionalProperties", false}};
    for (const Setting& key : value.keys) {
      if (key.is(trait::secret)) continue;
      json& property = schema["properties"][key.name] = refer_to(key.value);
      property["description"] = without_links(key.meaning);
      if (key.is(present) || (from_structs && !key.value.current.is_null())) schema["required"].push_back(key.name);
    }
    return schema;
  }

  std::map<std::string, json> components;
  bool from_structs = false;  ///< The reply has the defaults too, and not only what was written.
};

}  // namespace

json file_schema() {
  json schema = input_schema(file_description(), Input::file, true);
  schema["$schema"] = "https://json-schema.org/draft/2020-12/schema";
  schema["title"] = "Watchword's configuration";
  schema["patternProperties"]["^x-"] = {{"description", "This is ignored, so it can hold anchors."}};
  return schema;
}

std::map<std::string, json> api_schemas() {
  Analysis analysis;
  const Value detector = declare_detector(analysis);
  ReplySchemas replies;
  auto& all = replies.components;
  // A viewer is not shown the `url`.
  all["CameraSettings"] = replies.describe_map(camera_description(), trait::always_shown);
  all["CameraSettings"].erase("additionalProperties");  // A reply adds the camera's state.
  all["Detector"] = replies.describe_map(detector, trait::always_shown);
  replies.from_structs = true;
  all["Alerts"] = replies.describe_map(alerts_description(), trait::always_shown);

  all["CameraInput"] = input_schema(camera_description(), Input::replacement, false);
  all["CameraPatch"] = input_schema(camera_description(), Input::patch, false);
  for (const char* key : status_keys) {
    all["CameraInput"]["properties"][key] =
        all["CameraPatch"]["properties"][key] = {{"description", "This is ignored, so that a reply can be sent back."}};
  }
  all["DetectorPatch"] = input_schema(detector, Input::patch, false);
  all["AlertsPatch"] = input_schema(alerts_description(), Input::patch, false);
  for (const char* group : {"rules", "webhooks", "modes"}) {
    all["AlertsPatch"]["properties"][group]["additionalProperties"]["properties"]["exists"] = {
        {"type", "boolean"},
        {"description", "The patch gets 409 if this is true and the name has been removed, or false and it is taken."}};
  }
  return std::move(all);
}

}  // namespace watchword::config
