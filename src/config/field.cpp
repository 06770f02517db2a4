#include "config/field.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <ranges>

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/words.hpp"
#include "config/limits.hpp"
#include "config/lists.hpp"
#include "config/quantities.hpp"

namespace watchword::config {
namespace {

constexpr std::string_view no_negation = R"(has an item that starts with "-"; list only what is wanted, with no dash)";

bool has_control_character(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; });
}

bool starts_with_curly_quote(std::string_view text) {
  return text.starts_with("“") || text.starts_with("‘") || text.starts_with("„") || text.starts_with("”");
}

std::string spell_duration(Duration duration) { return formatted("{}s", to_seconds(duration)); }

}  // namespace

Field::Field(Node& node, Reading& reading, std::string path)
    : node_(&node), reading_(&reading), path_(std::move(path)) {}

bool Field::has(std::initializer_list<std::string_view> keys) const {
  const Node* node = node_;
  for (const std::string_view key : keys) {
    const auto child = std::ranges::find(node->children, key, &Node::key);
    if (child == node->children.end()) return false;
    node = &*child;
  }
  return node->kind != Node::Kind::empty;
}

void Field::refuse(const std::string& why) const { throw Refusal(why, path_, node_->line); }

void Field::warn(const std::string& why) const { reading_->warnings.emplace_back(why, path_, node_->line); }

Field Field::member(Node& child) const { return {child, *reading_, join_path(path_, child.key)}; }

std::string Field::respell(std::string text) const { return node_->text = std::move(text); }

void Field::set_literal(std::string text) const {
  node_->kind = Node::Kind::literal;
  node_->text = std::move(text);
}

std::string Field::with_environment(std::string_view text) const {
  std::string expanded;
  for (auto start = text.find("${"); start != std::string_view::npos; start = text.find("${")) {
    const bool escaped = start > 0 && text[start - 1] == '$';
    expanded += text.substr(0, start);
    text.remove_prefix(start + 2);
    if (escaped) {
      expanded += '{';
      continue;
    }
    const auto end = std::ranges::find_if(text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; });
    const std::string variable(text.begin(), end);
    if (variable.empty() || end == text.end() || *end != '}') {
      refuse("\"${\" must start a variable, such as ${NAME}; write \"$${\" for the characters themselves");
    }
    const char* value = std::getenv(variable.c_str());
    if (value == nullptr) refuse(formatted("the environment variable {} is not set; set it", variable));
    expanded += value;
    text.remove_prefix(variable.size() + 1);
    if (expanded.size() > limits::text_bytes) break;
  }
  return expanded += text;
}

std::string Field::expanded_text() const {
  if (node_->kind == Node::Kind::empty) refuse("has no value");
  if (node_->kind != Node::Kind::text) refuse("must be one value, not a list or map; put it in quotes if it is text");
  std::string value = reading_->folder ? with_environment(node_->text) : node_->text;
  if (value.size() > limits::text_bytes) refuse(formatted("is longer than {} bytes", limits::text_bytes));
  if (!is_utf8(value)) refuse("is not UTF-8");
  return value;
}

std::string Field::exact_text() const {
  std::string value = expanded_text();
  // A block scalar, or a secret read from a file, ends in a line break that nobody means.
  value.erase(value.find_last_not_of("\r\n") + 1);
  if (has_control_character(value)) refuse("holds a line break, tab or other control character; remove it");
  return respell(std::move(value));
}

std::string Field::text() const {
  std::string value(trim(exact_text()));
  if (value.empty()) refuse("is empty; fill it in or leave it out");
  if (reading_->folder && starts_with_curly_quote(value)) refuse("is in curly quotes; remove them, or use ' or \"");
  return respell(std::move(value));
}

bool Field::flag() const {
  const std::string word = to_lower(text());
  const bool value = is_among(word, {"true", "yes", "on", "1"});
  if (!value && !is_among(word, {"false", "no", "off", "0"})) refuse("must be true or false");
  set_literal(value ? "true" : "false");
  return value;
}

double Field::number() const {
  const std::string spelled = text();
  std::string_view rest = spelled;
  const auto value = take_number(rest);
  if (!value || !rest.empty()) refuse("must be a number, such as 3 or 0.5");
  set_literal(formatted("{}", *value));
  return *value;
}

double Field::number(double least, double most) const {
  const double value = number();
  if (value < least || value > most) refuse(formatted("must be from {} to {}, not {}", least, most, value));
  return value;
}

double Field::fraction() const {
  const std::string spelled = text();
  std::string_view rest = spelled;
  const auto count = take_number(rest);
  const bool percent = trim(rest) == "%";
  const double value = count.value_or(-1) / (percent ? 100 : 1);
  if ((!percent && !rest.empty()) || value < 0 || value > 1) refuse("must be from 0 to 1, or a percentage such as 25%");
  set_literal(formatted("{}", value));
  return value;
}

int Field::integer(int least, int most) const {
  if (const Result<> plain = check_separators(trim(expanded_text())); !plain) refuse(plain.error().message);
  const double value = number(least, most);
  if (value != std::floor(value)) refuse(formatted("must be a whole number, not {}", value));
  return static_cast<int>(value);
}

Duration Field::duration(Duration least, Duration most) const {
  const auto parsed = parse_seconds(text(), most > std::chrono::years(1));
  if (!parsed) refuse(parsed.error().message);
  const double seconds = *parsed;
  if (seconds < to_seconds(least) || seconds > to_seconds(most)) {
    refuse(formatted("must be from {} to {}, not {}s", spell_duration(least), spell_duration(most), seconds));
  }
  respell(spell_duration(from_seconds(seconds)));
  return from_seconds(seconds);
}

std::uint64_t Field::size() const {
  const auto bytes = parse_bytes(text());
  if (!bytes) refuse(bytes.error().message);
  if (*bytes < 1e3 || *bytes > 1e15) refuse("must be from 1kB to 1000TB; a number with no unit counts bytes");
  return static_cast<std::uint64_t>(*bytes);
}

std::vector<std::string> Field::respell_list(std::vector<std::string> items) const {
  if (items.size() > limits::words) refuse(formatted("may hold at most {} items", limits::words));
  node_->kind = Node::Kind::list;
  node_->children.clear();
  for (const std::string& item : items) {
    if (has_control_character(item)) refuse("holds a control character; remove it");
    node_->children.push_back({.kind = Node::Kind::text, .text = item, .line = node_->line});
  }
  return items;
}

std::vector<std::string> Field::items(
    const std::function<std::vector<std::string>(std::string_view, bool)>& split) const {
  const bool alone = node_->kind == Node::Kind::text;
  const std::vector<Field> entries = alone ? std::vector{*this} : list(limits::words, "[a, b]");
  std::vector<std::string> found;
  for (const Field& entry : entries) {
    Node& node = *entry.node_;
    if (node.kind == Node::Kind::empty) continue;
    if (!node.unfolded.empty()) {
      if ((!alone || node.unfolded.contains(',')) && !marks_each_line(node.unfolded)) {
        entry.refuse("has an item that runs over two lines; give each item one line that starts with \"- \"");
      }
      node.text = node.unfolded;
    }
    for (std::string& item : split(entry.expanded_text(), alone)) {
      if (!std::ranges::contains(found, item)) found.push_back(std::move(item));
    }
    if (found.size() > limits::words) break;
  }
  // An empty list of filters matches anything.
  if (found.empty() && !entries.empty()) refuse("holds nothing but blanks or punctuation; fill it in or leave it out");
  return respell_list(std::move(found));
}

std::vector<std::string> Field::words() const {
  return items([&](std::string_view text, bool alone) {
    if (has_negated_item(text, alone)) refuse(std::string(no_negation));
    return split_list(text);
  });
}

std::vector<std::string> Field::labels() const {
  return items([&](std::string_view text, bool alone) {
    if (has_negated_item(text, alone)) refuse(std::string(no_negation));
    return parse_labels({std::string(text)});
  });
}

std::vector<std::string> Field::names() const {
  return items([](std::string_view text, bool alone) {
    std::vector<std::string> names;
    for (const auto line : text | std::views::split('\n')) {
      for (const auto part : std::string_view(line) | std::views::split(alone ? ',' : '\n')) {
        if (const auto name = trim(std::string_view(part)); !name.empty()) names.emplace_back(name);
      }
    }
    return names;
  });
}

std::vector<std::string> Field::phrases() const {
  const auto is_silent = [](const std::string& phrase) { return folded_words(phrase).empty(); };
  return items([&](std::string_view text, bool alone) {
    std::vector<std::string> found = split_list(text, alone || text.contains('\n') ? Commas::separate : Commas::belong);
    std::erase_if(found, is_silent);
    if (found.empty()) refuse("holds a phrase with no letter or digit, which nobody can say");
    if (reading_->folder && std::ranges::any_of(found, [](const std::string& each) { return each.contains(','); })) {
      warn("an item with a comma is one phrase, which must be said whole; give each phrase its own item");
    }
    return found;
  });
}

std::vector<Field> Field::list(std::size_t most, std::string_view example) const {
  if (node_->kind != Node::Kind::list) refuse(formatted("must be a list, such as {}", example));
  if (node_->children.size() > most) refuse(formatted("may hold at most {} items, as in {}", most, example));
  std::vector<Field> items;
  items.reserve(node_->children.size());
  for (Node& child : node_->children) items.emplace_back(child, *reading_, path_);
  return items;
}

std::vector<Field> Field::maps(std::size_t most, std::string_view example) const {
  return node_->kind == Node::Kind::map ? std::vector{*this} : list(most, example);
}

std::vector<Field> Field::named(std::size_t most) const {
  if (node_->kind == Node::Kind::list && node_->children.empty()) node_->kind = Node::Kind::map;
  if (node_->kind != Node::Kind::map)
    refuse("must be a map from names to settings, as in \"front: {...}\", with no dashes");
  if (node_->children.size() > most) refuse(formatted("may hold at most {} entries", most));
  std::vector<Field> members;
  for (Node& child : node_->children) {
    if (const auto fault = name_fault(child.key)) throw Refusal("a name " + *fault, path_, child.line);
    members.push_back(member(child));
  }
  return members;
}

void Field::refuse_key(Node& child, const std::vector<Key>& keys) const {
  // "password:secret", typed without its space, is one key.
  const std::string shown = child.key.size() > limits::name_bytes || has_control_character(child.key)
                                ? "..."
                                : child.key.substr(0, child.key.find_first_of(":= "));
  std::vector<std::string> names;
  std::string all;
  for (const Key& key : keys) {
    names.push_back(key.name);
    all += (all.empty() ? "" : ", ") + key.name;
  }
  std::string advice = "check its indentation; the keys here are " + all;
  if (std::ranges::contains(names, shown)) {
    advice = "put a colon and a space after it";
  } else if (const auto nearest = nearest_word(shown, names)) {
    advice = formatted("did you mean \"{}\"?", *nearest);
  }
  throw Refusal("unknown key; " + advice, join_path(path_, shown), child.line);
}

void Field::read_keys(const std::vector<Key>& keys) const {
  if (node_->kind != Node::Kind::map && node_->kind != Node::Kind::empty) {
    refuse(formatted("must be a map of keys, such as \"{}: ...\", with a space after each colon", keys.front().name));
  }
  std::optional<Field> secret_before;
  for (Node& child : node_->children) {
    const auto key = std::ranges::find(keys, child.key, &Key::name);
    const bool empty = child.kind == Node::Kind::empty;
    if (key == keys.end()) {
      if (empty && secret_before && child.line > 0 && child.line == secret_before->node_->line) {
        secret_before->refuse("is followed by a key with no value; if it holds a comma, put it in quotes");
      }
      refuse_key(child, keys);
    }
    const Field field = member(child);
    if (!empty) key->read(field);
    if (empty && key->secret && reading_->folder) {
      field.warn("has no value; if it starts with # or &, or is null or ~, put it in quotes");
    }
    if ((key->secret || key->name == "username") && reading_->folder && starts_with_curly_quote(child.text)) {
      field.warn("starts with a curly quote, which counts as part of it; quote with ' or \" instead");
    }
    secret_before = key->secret ? std::optional(field) : std::nullopt;
  }
  for (const Key& key : keys) {
    const auto child = std::ranges::find(node_->children, key.name, &Node::key);
    if (key.required && (child == node_->children.end() || child->kind == Node::Kind::empty)) {
      throw Refusal("is missing; fill it in", join_path(path_, key.name), node_->line);
    }
  }
}

std::optional<std::string> name_fault(std::string_view name) {
  if (name.empty()) return "cannot be empty";
  if (name.size() > limits::name_bytes) return formatted("cannot be longer than {} bytes", limits::name_bytes);
  if (!is_utf8(name)) return "must be UTF-8";
  if (has_control_character(name)) return "cannot hold control characters";
  if (trim(name) != name) return "cannot start or end with a space";
  return std::nullopt;
}

std::optional<std::string> id_fault(std::string_view id) {
  if (id.contains('/') || id == "." || id == "..") return R"(cannot hold "/", or be "." or "..")";
  return name_fault(id);
}

}  // namespace watchword::config
