#pragma once

#include "base/error.hpp"
#include "base/json_object.hpp"
#include "server/http/http.hpp"

namespace watchword::server {

/// What a field of a request may hold. Its default is what its variable holds beforehand.
struct Rule {
  const char* about = "";
  bool required = false;
  std::optional<double> least;  ///< Of a number, or of a text's characters or a list's items.
  std::optional<double> most;
  std::span<const std::string_view> choices;  ///< For a text, or for an enum in their order.
  bool nullable = false;                      ///< In a JSON body.
  bool any_scalar = false;                    ///< There, a number or a flag is taken for its text.
};

enum class Place { path, query, header, body, form };

/// Reads a request's fields into variables, and keeps the first thing that is wrong. The same calls, made on one that
/// has no request, write the API's description. So they must not depend on what was read.
class Input {
 public:
  /// `path` and `form` hold those fields, and `body` is JSON. An empty field counts as absent.
  Input(const Request& request, const Fields& path, std::string_view body, const Fields& form);

  /// Adds to an OpenAPI operation.
  explicit Input(Json& operation);

  /// `target` is a flag, number, text, time, enum or set of texts, or an optional one.
  template <class T>
  void read(Place place, const std::string& name, T& target, const Rule& rule = {}) {
    if (const auto value = take(place, name, field_of(target, rule), rule)) assign(target, *value, rule);
  }

  template <class T>
  void query(const std::string& name, T& target, const Rule& rule = {}) {
    read(Place::query, name, target, rule);
  }

  template <class T>
  void body(const std::string& name, T& target, const Rule& rule = {}) {
    read(Place::body, name, target, rule);
  }

  /// From "from" and "to".
  void range(Place place, TimeRange& range, bool required);

  /// The query's "limit", cut down to the largest page.
  void limit(int& limit);

  /// A body that the settings check, by the named schema.
  void settings(Json& target, const char* schema);

  /// Call these before the body's fields. Otherwise a key that none of them names is refused.
  void allow_other_keys() { allows_other_keys_ = true; }
  void allow_no_body() { allows_no_body_ = true; }

  /// Such as: limit "must be a number".
  void require(bool holds, const std::string& name, std::string_view why);

  template <class T>
  void take_result(T& target, Result<T> result) {
    if (result) target = std::move(*result);
    if (!result && !problem_) problem_ = result.error();
  }

  const access::Caller& caller() const { return request_.caller; }

  Result<> finish();

 private:
  enum class Kind { flag, integer, number, text, time, texts };

  struct Field {
    Kind kind;
    Json usual;
  };

  template <class T>
  static Field field_of(const T& target, const Rule& rule) {
    if constexpr (requires { target.has_value(); }) {
      return {field_of(typename T::value_type{}, rule).kind};
    } else if constexpr (std::is_enum_v<T>) {
      const auto index = static_cast<std::size_t>(target);
      return {Kind::text, index < rule.choices.size() ? Json(rule.choices[index]) : Json()};
    } else if constexpr (std::is_arithmetic_v<T>) {
      return {std::same_as<T, bool> ? Kind::flag : std::integral<T> ? Kind::integer : Kind::number, target};
    } else if constexpr (std::same_as<T, std::string>) {
      return {Kind::text, target.empty() ? Json() : Json(target)};
    } else {
      return {std::same_as<T, UtcTime> ? Kind::time : Kind::texts};
    }
  }

  /// An optional of an optional tells null from absent.
  template <class T>
  static void assign(T& target, const Json& value, const Rule& rule) {
    if constexpr (requires { target.has_value(); }) {
      if (!value.is_null() || requires { target->has_value(); }) assign(target.emplace(), value, rule);
    } else if (value.is_null()) {
      return;
    } else if constexpr (std::is_enum_v<T>) {
      target = static_cast<T>(std::ranges::find(rule.choices, value.get<std::string>()) - rule.choices.begin());
    } else if constexpr (std::same_as<T, UtcTime>) {
      target = from_epoch_ms(value.get<std::int64_t>());
    } else {
      target = value.get<T>();
    }
  }

  /// The checked value. Empty if it is absent or wrong.
  std::optional<Json> take(Place place, const std::string& name, const Field& field, const Rule& rule);
  std::optional<Json> find(Place place, const std::string& name, Kind kind, const Rule& rule);
  const Json& parsed_body();
  void document(Place place, const std::string& name, const Field& field, const Rule& rule);

  static std::optional<Json> checked(const Json& value, Kind kind, const Rule& rule);
  static std::string expectation(Kind kind, const Rule& rule);

  const Request& request_;
  const Fields& path_;
  const Fields& form_;
  std::string_view body_;
  Json* operation_ = nullptr;

  std::optional<Json> parsed_;
  std::vector<std::string> keys_;
  bool allows_other_keys_ = false;
  bool allows_no_body_ = false;
  std::optional<Error> problem_;
};

/// Names each field of a T once.
template <class T>
using Read = void (*)(Input&, T&);

template <class T>
Result<T> read_input(Input input, Read<T> read) {
  T value{};
  read(input, value);
  return input.finish().transform([&] { return std::move(value); });
}

}  // namespace watchword::server
