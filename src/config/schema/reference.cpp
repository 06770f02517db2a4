#include <cmath>

#include "base/format.hpp"
#include "config/file_schema.hpp"
#include "config/keys/keys.hpp"
#include "config/quantities.hpp"

namespace watchword::config {
namespace {

constexpr std::string_view table_head = "\n| Key | Takes | Default | Meaning |\n|---|---|---|---|\n";

std::string in_largest_unit(double seconds) {
  for (const auto& [unit, length] : {std::pair{"d", 86400.0}, {"h", 3600.0}, {"min", 60.0}}) {
    if (seconds > 0 && std::fmod(seconds, length) == 0) return formatted("`{}{}`", seconds / length, unit);
  }
  return seconds > 0 && seconds < 1 ? formatted("`{}ms`", seconds * 1000) : formatted("`{}s`", seconds);
}

std::string what_it_takes(const Value& value) {
  switch (value.kind) {
    case Value::Kind::choice:
      return "`" + spell_series(value.choices, "` or `", "`, `") + "`";
    case Value::Kind::flag:
      return "`true` or `false`";
    case Value::Kind::integer:
    case Value::Kind::number:
      return formatted("{:.0f} to {:.0f}", value.least, value.most);
    case Value::Kind::share:
      return "a share";
    case Value::Kind::duration:
      return in_largest_unit(value.least) + " to " + in_largest_unit(value.most);
    case Value::Kind::size:
      return "a size";
    case Value::Kind::words:
      return value.choices.empty() ? "a list" : "any of `" + spell_series(value.choices, "` and `", "`, `") + "`";
    case Value::Kind::point:
      return "a point";
    case Value::Kind::list:
    case Value::Kind::named:
      return formatted("{} to {} {}", value.least, value.most,
                       value.item[0].kind == Value::Kind::point ? "points" : "entries");
    case Value::Kind::map:
      return "keys";
    default:
      return "text";
  }
}

std::string default_of(const Setting& key) {
  const Value& value = key.value;
  if (key.is(trait::required)) return "required";
  if (!value.fallback.empty()) return std::string(value.fallback);
  if (value.current.is_null()) return value.kind == Value::Kind::map ? "" : "none";
  if (value.current.is_array()) {
    return "`" + spell_series(value.current.get<std::vector<std::string_view>>(), ", ") + "`";
  }
  const std::string text = value.current.is_string() ? value.current.get<std::string>() : value.current.dump();
  return value.kind == Value::Kind::duration ? in_largest_unit(*parse_seconds(text, false)) : "`" + text + "`";
}

std::string table_rows(const Value& value, const std::string& path);

std::string table_row(const Setting& key, const std::string& path) {
  const std::string name = join_path(path, std::string(key.name));
  return formatted("| `{}` | {} | {} | {} |\n", name, what_it_takes(key.value), default_of(key), key.meaning) +
         (key.is(trait::repeated) ? "" : table_rows(key.value, name));
}

std::string table_rows(const Value& value, const std::string& path) {
  if (!value.item.empty()) {
    return table_rows(value.item[0], value.kind == Value::Kind::named && !path.empty() ? path + ".NAME" : path);
  }
  std::string rows;
  for (const Setting& key : value.keys) rows += table_row(key, path);
  return rows;
}

}  // namespace

std::string settings_reference() {
  std::string page =
      "<!-- `watchword schema --format markdown` writes this page from src/config/keys/. -->\n\n# Settings\n\n"
      "This page lists every key of the configuration file. [Configuration](configuration.md) explains how values\n"
      "are written. A dot in a key stands for one more level of indentation.\n\n## The server\n\n"
      "These keys stand at the top level. A change to one takes effect at the next start.\n";
  page += table_head;
  std::string sections;
  for (const Setting& key : file_description().keys) {
    if (key.value.keys.empty() && key.value.item.empty()) {
      page += table_row(key, "");
      continue;
    }
    sections +=
        formatted("\n## `{}`\n\n{} A change takes effect {}.\n{}{}", key.name, key.meaning,
                  key.is(trait::reloaded) ? "on a reload" : "at the next start", table_head, table_rows(key.value, ""));
  }
  return page + sections;
}

}  // namespace watchword::config
