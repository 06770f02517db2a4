#pragma once

#include <nlohmann/json.hpp>

#include "config/field.hpp"

/// A setting is declared once, in keys/. Reading, the schemas and docs/settings.md all come from that declaration.
namespace watchword::config {

struct Setting;

using Reader = std::function<void(const Field&)>;

/// What a key may hold, bound to the member that it fills. That member must outlive it.
struct Value {
  enum class Kind { text, choice, flag, integer, number, share, duration, size, words, point, list, named, map };

  /// Fills the member, or throws a Refusal.
  void read(const Field& field) const;
  /// A map's members as they were when they were declared, in the file's shape.
  nlohmann::json spelled() const;
  std::vector<std::string> keys_with(unsigned trait) const;

  /// `check` runs after the value is read, for what concerns several keys.
  Value then(Reader check) &&;
  /// Keeps the description, and lets go of the members that it was declared with.
  Value read_by(Reader other) &&;
  /// Says in words what holds when the key is left out, where the member cannot.
  Value otherwise(std::string_view words) &&;
  Value called(std::string_view schema_name) &&;
  Value among(std::vector<std::string_view> words) &&;

  Kind kind = Kind::text;
  Reader reader;
  nlohmann::json current;  ///< The member's value, and so the default. Null for none.
  double least = 0;        ///< Of a number, of seconds, or of a list's length.
  double most = 0;
  bool needs_unit = false;
  std::vector<std::string_view> choices;
  std::vector<Setting> keys;  ///< Of a map.
  std::vector<Value> item;    ///< One, which describes each entry of a list or of named entries.
  std::vector<Reader> checks;
  std::string_view fallback;
  std::string_view name;  ///< In the API's description.
};

namespace trait {
inline constexpr unsigned required = 1U << 0U;
inline constexpr unsigned secret = 1U << 1U;        ///< Left out of replies, and stored encrypted.
inline constexpr unsigned url = 1U << 2U;           ///< A camera's address, which may hold a password.
inline constexpr unsigned may_be_blank = 1U << 3U;  ///< From a form, "" counts as absent.
inline constexpr unsigned always_shown = 1U << 4U;  ///< Replies have it even when it has its default.
inline constexpr unsigned reloaded = 1U << 5U;      ///< A top-level key that needs no restart.
inline constexpr unsigned repeated = 1U << 6U;      ///< The manual lists its keys at the top level.
}  // namespace trait

struct Setting {
  bool is(unsigned trait) const { return (traits & trait) != 0; }

  std::string_view name;
  Value value;
  std::string_view meaning;  ///< Full sentences, in Markdown.
  unsigned traits = 0;
};

/// Each of these binds a member to one kind of value.
namespace as {

Value flag(bool& member);
Value integer(int& member, int least, int most);
Value fraction(float& member);
Value share(double& member);
Value duration(Duration& member, Duration least, Duration most);
Value size(std::uint64_t& member);
Value text(std::string& member, std::function<std::string(const Field&)> read = &Field::text);
Value words(std::vector<std::string>& member,
            std::function<std::vector<std::string>(const Field&)> read = &Field::words);
/// From the file's folder.
Value path(std::filesystem::path& member);
Value map(std::vector<Setting> keys);
/// A map whose keys the user chooses. `each` only describes an entry, and `read` is called with every one.
Value named(std::size_t most, Value each, Reader read);
/// `each` only describes an item.
Value list(std::size_t least, std::size_t most, Value each);

/// A member of any type, which `read` gives.
template <class Member, class Read>
Value custom(Value::Kind kind, Member& member, Read read, nlohmann::json current = nullptr) {
  return {kind, [&member, read = std::move(read)](const Field& field) { member = std::invoke(read, field); },
          std::move(current)};
}

/// Gives the index of the word, in any case, among `choices`.
std::size_t read_choice(const Field& field, const std::vector<std::string_view>& choices);

/// An enum or a flag, whose values stand in the order of `choices`.
template <class Member>
Value choice(Member& member, const std::vector<std::string_view>& choices) {
  const auto read = [choices](const Field& field) { return static_cast<Member>(read_choice(field, choices)); };
  return custom(Value::Kind::choice, member, read, choices.at(static_cast<std::size_t>(member))).among(choices);
}

}  // namespace as

/// As in "a, b or c".
std::string spell_series(const std::vector<std::string_view>& words, std::string_view last_joint,
                         std::string_view joint = ", ");

}  // namespace watchword::config
