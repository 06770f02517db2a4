#include "config/setting.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "config/sources.hpp"

namespace watchword::config {
namespace {

void unbind(Value& value) {
  value.reader = nullptr;
  value.checks.clear();
  for (Setting& key : value.keys) unbind(key.value);
}

Value with_range(Value value, double least, double most) {
  value.least = least;
  value.most = most;
  return value;
}

}  // namespace

void Value::read(const Field& field) const {
  if (reader) {
    reader(field);
  } else {
    std::vector<Field::Key> known;
    known.reserve(keys.size());
    for (const Setting& key : keys) {
      known.push_back({std::string(key.name), [&key](const Field& member) { key.value.read(member); },
                       key.is(trait::required), key.is(trait::secret)});
    }
    field.read_keys(known);
  }
  for (const Reader& check : checks) check(field);
}

nlohmann::json Value::spelled() const {
  auto members = nlohmann::json::object();
  for (const Setting& key : keys) {
    if (!key.value.current.is_null()) members[key.name] = key.value.current;
  }
  return members;
}

std::vector<std::string> Value::keys_with(unsigned trait) const {
  std::vector<std::string> names;
  for (const Setting& key : keys) {
    if (key.is(trait)) names.emplace_back(key.name);
  }
  return names;
}

Value Value::then(Reader check) && {
  checks.push_back(std::move(check));
  return std::move(*this);
}

Value Value::read_by(Reader other) && {
  unbind(*this);
  reader = std::move(other);
  return std::move(*this);
}

Value Value::otherwise(std::string_view words) && {
  fallback = words;
  return std::move(*this);
}

Value Value::called(std::string_view schema_name) && {
  name = schema_name;
  return std::move(*this);
}

Value Value::among(std::vector<std::string_view> words) && {
  choices = std::move(words);
  return std::move(*this);
}

std::string spell_series(const std::vector<std::string_view>& words, std::string_view last_joint,
                         std::string_view joint) {
  std::string series;
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (index > 0) series += index + 1 == words.size() ? last_joint : joint;
    series += words[index];
  }
  return series;
}

namespace as {

using Kind = Value::Kind;

Value flag(bool& member) { return custom(Kind::flag, member, &Field::flag, member); }

Value integer(int& member, int least, int most) {
  const auto read = [=](const Field& field) { return field.integer(least, most); };
  return with_range(custom(Kind::integer, member, read, member), least, most);
}

Value fraction(float& member) {
  const auto read = [](const Field& field) { return static_cast<float>(field.number(0, 1)); };
  // By way of text, so that 0.1F does not become 0.10000000149.
  return with_range(custom(Kind::number, member, read, nlohmann::json::parse(formatted("{}", member))), 0, 1);
}

Value share(double& member) { return with_range(custom(Kind::share, member, &Field::fraction, member), 0, 1); }

Value duration(Duration& member, Duration least, Duration most) {
  const auto read = [=](const Field& field) { return field.duration(least, most); };
  return with_range(custom(Kind::duration, member, read, formatted("{}s", to_seconds(member))), to_seconds(least),
                    to_seconds(most));
}

Value size(std::uint64_t& member) {
  return custom(Kind::size, member, &Field::size, formatted("{}GB", static_cast<double>(member) / 1e9));
}

Value text(std::string& member, std::function<std::string(const Field&)> read) {
  return custom(Kind::text, member, std::move(read), member.empty() ? nlohmann::json() : nlohmann::json(member));
}

Value words(std::vector<std::string>& member, std::function<std::vector<std::string>(const Field&)> read) {
  return custom(Kind::words, member, std::move(read), member.empty() ? nlohmann::json() : nlohmann::json(member));
}

Value path(std::filesystem::path& member) {
  return custom(Kind::text, member,
                [](const Field& field) { return resolve_path(field.text(), *field.reading().folder); });
}

Value map(std::vector<Setting> keys) { return {.kind = Kind::map, .keys = std::move(keys)}; }

Value named(std::size_t most, Value each, Reader read) {
  Value value = list(0, most, std::move(each));
  value.kind = Kind::named;
  value.reader = [most, read = std::move(read)](const Field& field) {
    for (const Field& entry : field.named(most)) read(entry);
  };
  return value;
}

Value list(std::size_t least, std::size_t most, Value each) {
  unbind(each);
  return with_range({.kind = Kind::list, .item = {std::move(each)}}, static_cast<double>(least),
                    static_cast<double>(most));
}

std::size_t read_choice(const Field& field, const std::vector<std::string_view>& choices) {
  const auto found = std::ranges::find(choices, field.respell(to_lower(field.text())));
  if (found == choices.end()) field.refuse("must be " + spell_series(choices, " or "));
  return found - choices.begin();
}

}  // namespace as
}  // namespace watchword::config
