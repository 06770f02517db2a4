#pragma once

#include <algorithm>
#include <nlohmann/json.hpp>

#include "server/routes/replies.hpp"

namespace watchword::server {

/// Reads the members of a request's JSON object, and keeps the first thing that is wrong. No body counts as {}.
class BodyReader {
 public:
  BodyReader(std::string_view body, std::initializer_list<std::string_view> known) {
    auto parsed = json_body(body.empty() ? "{}" : body);
    if (!parsed || !parsed->is_object()) {
      problem_ = parsed ? Error{Fault::invalid, "the body must be a JSON object"} : parsed.error();
      return;
    }
    object_ = std::move(*parsed);
    std::string names;
    for (const std::string_view name : known) names += formatted("{}{}", names.empty() ? "" : ", ", name);
    for (const auto& [name, value] : object_.items()) {
      if (!std::ranges::contains(known, name)) refuse(name.substr(0, 64), "is not known here; the keys are " + names);
    }
  }

  /// Empty when it is absent.
  std::string text(const std::string& name, std::size_t max_characters) {
    if (!object_.contains(name)) return {};
    const auto* text = object_[name].get_ptr<const std::string*>();
    const auto starts_character = [](unsigned char byte) { return (byte & 0xC0) != 0x80; };
    if (text != nullptr && std::cmp_less_equal(std::ranges::count_if(*text, starts_character), max_characters)) {
      return *text;
    }
    refuse(name, formatted("must be a text of at most {} characters", max_characters));
    return {};
  }

  std::optional<double> number(const std::string& name, double least, double most) {
    if (!object_.contains(name)) return std::nullopt;
    const nlohmann::json& value = object_[name];
    if (value.is_number() && least <= value.get<double>() && value.get<double>() <= most) return value.get<double>();
    refuse(name, formatted("must be a number from {} to {}", least, most));
    return std::nullopt;
  }

  void refuse(const std::string& name, std::string_view why) {
    if (!problem_) problem_ = bad_field(name, why).error();
  }

  /// The value, unless something was wrong.
  template <class T>
  Result<T> give(T value) const {
    if (problem_) return std::unexpected(*problem_);
    return value;
  }

 private:
  nlohmann::json object_;
  std::optional<Error> problem_;
};

}  // namespace watchword::server
