#include "base/json_object.hpp"

#include "base/number.hpp"

namespace watchword {

std::string json_text(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

void JsonObject::name(const char* name, const char* about) {
  if (schemas_ == nullptr) return;
  name_ = name;
  if (*about != '\0') result_["description"] = about;
}

void JsonObject::extend(const Json& value, const char* schema) {
  merge(schemas_ != nullptr ? reference(schema) : value);
}

Json JsonObject::reference(const std::string& schema) { return {{"$ref", "#/components/schemas/" + schema}}; }

Json JsonObject::nullable(Json schema) {
  if (!schema.contains("type") || schema.contains("enum")) return {{"oneOf", {std::move(schema), of_type("null")}}};
  schema["type"] = Json::array({schema["type"], "null"});
  return schema;
}

Json JsonObject::of_type(const char* type, const char* key, Json value) {
  Json schema{{"type", type}};
  if (key != nullptr) schema[key] = std::move(value);
  return schema;
}

Json JsonObject::scalar(std::string_view value) const { return schemas_ != nullptr ? of_type("string") : Json(value); }

Json JsonObject::scalar(UtcTime value) const {
  return schemas_ != nullptr ? of_type("string", "format", "date-time") : Json(format_rfc3339(value));
}

Json JsonObject::scalar(const Box& value) const {
  if (schemas_ == nullptr) {
    return {rounded(value.left, 4), rounded(value.top, 4), rounded(value.width, 4), rounded(value.height, 4)};
  }
  (*schemas_)["Box"] = {{"type", "array"},
                        {"items", of_type("number")},
                        {"minItems", 4},
                        {"maxItems", 4},
                        {"description", "Left, top, width and height, as fractions of the picture"}};
  return reference("Box");
}

Json JsonObject::scalar(const Choice& value) const {
  if (schemas_ == nullptr) return value.value;
  return of_type("string", "enum", value.names.empty() ? Json::array({value.value}) : Json(value.names));
}

void JsonObject::put(const char* key, Json value, const char* about, bool required) {
  if (schemas_ == nullptr) {
    result_[key] = std::move(value);
    return;
  }
  if (*about != '\0') value["description"] = about;
  result_["properties"][key] = std::move(value);
  if (required) result_["required"].push_back(key);
}

void JsonObject::merge(const Json& part) {
  if (schemas_ != nullptr) return result_["allOf"].push_back(part);
  result_.update(part);
}

Json JsonObject::finish() {
  if (schemas_ == nullptr) return std::move(result_);
  if (result_.contains("properties")) result_["type"] = "object";
  if (name_.empty()) return std::move(result_);
  (*schemas_)[name_] = std::move(result_);
  return reference(name_);
}

}  // namespace watchword
