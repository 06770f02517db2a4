#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace watchword::config {

enum class Commas { separate, belong };

/// The items in a text that people mean as a list: with commas, semicolons, lines, bullets, quotes or brackets.
std::vector<std::string> split_list(std::string_view text, Commas commas = Commas::separate);

/// True if a dash that is no bullet starts an item, as in "zone, -motion". `alone` is false for an entry of a list.
bool has_negated_item(std::string_view text, bool alone);

/// False if a line may as well go on with the item of the line before.
bool marks_each_line(std::string_view text);

/// Replaces each of `names` that is not `known` with the known ones that it plainly stands for, if it does.
void match_names(std::vector<std::string>& names, const std::vector<std::string>& known);

/// The labels in what was typed, in their standard spelling.
std::vector<std::string> parse_labels(const std::vector<std::string>& typed);

}  // namespace watchword::config
