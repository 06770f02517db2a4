#include "events/labels.hpp"

#include <array>
#include <ranges>

namespace watchword::events {

const std::vector<std::string>& coco_labels() {
  static const auto labels = coco_names | std::views::split(',') | std::ranges::to<std::vector<std::string>>();
  return labels;
}

std::vector<std::string> parse_class_names(std::string_view literal) {
  std::vector<std::string> names;
  for (std::size_t at = 0; at < literal.size(); ++at) {
    const char quote = literal[at];
    if (quote != '\'' && quote != '"') continue;
    std::string text;
    for (++at; at < literal.size() && literal[at] != quote; ++at) {
      if (literal[at] == '\\' && at + 1 < literal.size()) ++at;
      text += literal[at];
    }
    const bool is_key = at + 1 < literal.size() && literal[at + 1] == ':';
    if (!is_key) names.push_back(standard_label(text));
  }
  return names;
}

std::optional<std::string> nearest_label(std::string_view label, std::span<const std::string> known) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> synonyms{{
      {"person", " people persons human humans man men woman women child pedestrian pedestrians face "},
      {"car", " vehicle vehicles auto automobile "},
      {"bicycle", " bike bikes cyclist "},
      {"motorcycle", " motorbike scooter moped "},
      {"truck", " lorry van "},
  }};
  for (const auto& [meant, others] : synonyms) {
    if (others.contains(" " + to_lower(label) + " ") && std::ranges::contains(known, meant)) return std::string(meant);
  }
  return nearest_word(label, known);
}

std::vector<std::string> default_labels(int classes) {
  if (classes == std::ssize(coco_labels())) return coco_labels();
  std::vector<std::string> labels(classes);
  for (int index = 0; index < classes; ++index) labels[index] = "class_" + std::to_string(index);
  return labels;
}

}  // namespace watchword::events
