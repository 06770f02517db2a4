#include "config/lists.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "base/text.hpp"
#include "base/words.hpp"
#include "events/labels.hpp"

namespace watchword::config {
namespace {

// A star with no space after it is a wildcard.
constexpr std::array<std::string_view, 6> bullets{"-", "–", "—", "•", "·", "* "};

void replace_each(std::string& text, std::initializer_list<std::string_view> marks, std::string_view with) {
  for (const std::string_view mark : marks) {
    for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark, at + with.size()))
      text.replace(at, mark.size(), with);
  }
}

/// Empty if `text` starts with none.
std::string_view bullet_of(std::string_view text) {
  const auto* found = std::ranges::find_if(bullets, [&](std::string_view bullet) { return text.starts_with(bullet); });
  return found == bullets.end() ? "" : *found;
}

/// As in "[::1]" and "[::1]:8420".
bool is_bracketed_address(std::string_view text) {
  const auto end = text.find_first_not_of("0123456789abcdefABCDEF:.", 1);
  return text.starts_with('[') && end != std::string_view::npos && text[end] == ']' && text.find(':') < end;
}

/// A quote within the item keeps its partner.
std::string_view without_decoration(std::string_view item) {
  std::string_view bare = trim(item);
  for (std::size_t before = 0; std::exchange(before, bare.size()) != bare.size();) {
    bare = trim(bare.substr(bullet_of(bare).size()));
    if (is_bracketed_address(bare)) break;
    for (const std::string_view mark : {"\"", "'", "‘", "’", "`", "[", "]"}) {
      if (bare.starts_with(mark)) bare.remove_prefix(mark.size());
      if (bare.ends_with(mark)) bare.remove_suffix(mark.size());
    }
  }
  return bare.contains('"') ? trim(item) : bare;
}

}  // namespace

std::vector<std::string> split_list(std::string_view text, Commas commas) {
  std::string lines(trim(with_plain_spaces(text)));
  replace_each(lines, {"“", "”", "„", "«", "»", "「", "」"}, "\"");
  replace_each(lines, {";", "；", "，", "、", "،", "|", "\t", "\r", "\" \"", "\", \"", "\",\""}, "\n");
  if (commas == Commas::separate) replace_each(lines, {","}, "\n");
  // YAML joins "-help" and "-open the gate" into one line.
  if (const std::string bullet(bullet_of(lines)); !bullet.empty()) replace_each(lines, {" " + bullet}, "\n");
  std::vector<std::string> items;
  for (const auto line : lines | std::views::split('\n')) {
    if (const auto item = without_decoration(std::string_view(line)); !item.empty()) items.emplace_back(item);
  }
  return items;
}

bool has_negated_item(std::string_view text, bool alone) {
  // YAML takes "-a" on a line of its own for a text, and there the dash is a bullet.
  if (text.contains('\n') || (alone && trim(text).starts_with('-'))) return false;
  return std::ranges::any_of(text | std::views::split(','), [](const auto& part) {
    const std::string_view item = trim(std::string_view(part));
    return item.size() > 1 && item[0] == '-' && item[1] != ' ';
  });
}

bool marks_each_line(std::string_view text) {
  for (auto at = text.find('\n', 1); at != std::string_view::npos; at = text.find('\n', at + 1)) {
    if (text[at - 1] != ',' && text[at - 1] != ';' && bullet_of(text.substr(at + 1)).empty()) return false;
  }
  return true;
}

void match_names(std::vector<std::string>& names, const std::vector<std::string>& known) {
  const auto only_match = [&](const std::string& name) -> std::string {
    if (std::ranges::contains(known, name)) return name;
    const auto words = folded_words(name);
    std::string match;
    for (const std::string& candidate : known) {
      if (words.empty() || candidate == match || folded_words(candidate) != words) continue;
      if (!match.empty()) return {};
      match = candidate;
    }
    return match;
  };
  std::vector<std::string> matched;
  for (const std::string& name : names) {
    std::vector<std::string> meant = std::ranges::contains(known, name) ? std::vector{name} : split_list(name);
    std::ranges::transform(meant, meant.begin(), only_match);
    if (meant.empty() || std::ranges::contains(meant, std::string())) meant = {name};
    matched.insert(matched.end(), meant.begin(), meant.end());
  }
  names = std::move(matched);
}

std::vector<std::string> parse_labels(const std::vector<std::string>& typed) {
  std::vector<std::string> labels;
  for (const std::string& text : typed) {
    for (const std::string& item : split_list(text)) labels.push_back(events::standard_label(item));
  }
  return labels;
}

}  // namespace watchword::config
