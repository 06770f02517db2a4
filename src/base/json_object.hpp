#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/geometry.hpp"
#include "base/time.hpp"

namespace watchword {

using Json = nlohmann::json;

/// Bytes that are not UTF-8 are replaced, so no name or message can make this fail.
std::string json_text(const Json& value);

/// One text out of a fixed list.
struct Choice {
  std::string_view value;
  std::span<const std::string_view> names;  ///< Empty where `value` is the only one.
};

template <class Enum>
Choice choice(Enum value, std::span<const std::string_view> names) {
  return {names[std::to_underlying(value)], names};
}

inline std::optional<std::string> text_or_null(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

class JsonObject;

/// Lists a type's members, once for both of its uses. Given a value it writes JSON, and given a default one it writes
/// the JSON Schema. So it must make the same calls whatever the value holds: add_if() is for what may be left out.
template <class T>
using Describe = void (*)(JsonObject&, const T&);

class JsonObject {
 public:
  /// With `schemas` it writes a schema, and puts those that have a name there.
  explicit JsonObject(Json* schemas = nullptr) : schemas_(schemas) {}

  /// Makes this a named schema, which others refer to.
  void name(const char* name, const char* about = "");

  /// `value` is a flag, number, text, time, box or choice, or an optional, list or map of those. Empty gives null.
  template <class T>
  void add(const char* key, const T& value, const char* about = "") {
    put(key, convert(value, Describe<JsonObject>()), about, true);
  }

  /// The same for objects.
  template <class T, class Item>
  void add(const char* key, const T& value, Describe<Item> describe, const char* about = "") {
    put(key, convert(value, describe), about, true);
  }

  template <class... Rest>
  void add_if(bool present, const char* key, const Rest&... rest) {
    if (!present && schemas_ == nullptr) return;
    add(key, rest...);
    if (schemas_ != nullptr) result_["required"].erase(result_["required"].size() - 1);
  }

  template <class... Rest>
  void add_or_null(bool present, const char* key, const Rest&... rest) {
    add(key, rest...);
    if (schemas_ != nullptr) result_["properties"][key] = nullable(result_["properties"][key]);
    if (schemas_ == nullptr && !present) result_[key] = nullptr;
  }

  /// For JSON that `describe` wrote earlier, as on another node.
  template <class Item>
  void add_written(const char* key, const Json& value, Describe<Item> describe, bool required = true) {
    if (schemas_ != nullptr) put(key, convert(Item{}, describe), "", required);
    if (schemas_ == nullptr && (required || !value.is_null())) put(key, value, "", required);
  }

  /// Takes in all members of `value`, which follows the named schema.
  void extend(const Json& value, const char* schema);

  template <class Item>
  void extend(const Json& value, Describe<Item> describe) {
    merge(schemas_ != nullptr ? convert(Item{}, describe) : value);
  }

  template <class T, class Item>
  Json convert(const T& value, Describe<Item> describe) const {
    if constexpr (std::same_as<T, Item>) {
      JsonObject inner(schemas_);
      describe(inner, value);
      return inner.finish();
    } else if constexpr (std::integral<T> && !std::same_as<T, bool>) {
      return schemas_ != nullptr ? of_type("integer") : Json(value);
    } else if constexpr (requires { scalar(value); }) {
      return scalar(value);
    } else if constexpr (requires { value.has_value(); }) {
      if (schemas_ != nullptr) return nullable(convert(typename T::value_type{}, describe));
      return value ? convert(*value, describe) : Json();
    } else if constexpr (requires { typename T::mapped_type; }) {
      if (schemas_ != nullptr)
        return of_type("object", "additionalProperties", convert(typename T::mapped_type{}, describe));
      Json members = Json::object();
      for (const auto& [key, each] : value) members[key] = convert(each, describe);
      return members;
    } else {
      if (schemas_ != nullptr) return of_type("array", "items", convert(typename T::value_type{}, describe));
      Json items = Json::array();
      for (const auto& each : value) items.push_back(convert(each, describe));
      return items;
    }
  }

  Json finish();

  static Json reference(const std::string& schema);
  static Json nullable(Json schema);

 private:
  static Json of_type(const char* type, const char* key = nullptr, Json value = {});

  Json scalar(std::same_as<bool> auto value) const { return schemas_ != nullptr ? of_type("boolean") : Json(value); }
  Json scalar(std::floating_point auto value) const { return schemas_ != nullptr ? of_type("number") : Json(value); }
  Json scalar(std::string_view value) const;
  Json scalar(UtcTime value) const;
  Json scalar(const Box& value) const;
  Json scalar(const Choice& value) const;

  void put(const char* key, Json value, const char* about, bool required);
  void merge(const Json& part);

  Json* schemas_;
  std::string name_;
  Json result_ = Json::object();
};

template <class T>
Json to_json(const T& value, Describe<T> describe) {
  return JsonObject().convert(value, describe);
}

template <class T>
Json schema_of(Describe<T> describe, Json& schemas) {
  return JsonObject(&schemas).convert(T{}, describe);
}

}  // namespace watchword
