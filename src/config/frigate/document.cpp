#include "config/frigate/document.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ranges>

#include "base/format.hpp"
#include "base/text.hpp"

namespace watchword::config::frigate {
namespace {

constexpr std::string_view variable_prefix = "FRIGATE_";

/// By a key, wherever it stands.
std::string_view reason_for(const std::string& key) {
  static const std::map<std::string, std::string_view> reasons{
      {"detectors", "Watchword runs its own model; see `detector`"},
      {"model", "Watchword runs its own model; see `detector`"},
      {"hwaccel_args", "see `hwaccel`"},
      {"birdseye", "the viewer has a wall display"},
      {"snapshots", "every visit keeps its best picture"},
      {"review", "modes decide what is an alert; see `alerts.modes`"},
      {"required_zones", "modes decide what is an alert; see `alerts.modes`"},
      {"notifications", "turn them on in the viewer"},
      {"auth", "add accounts with `watchword user add`"},
      {"topic_prefix", "Watchword's topics differ from Frigate's; see `alerts.mqtt.prefix`"},
      {"fps", "every frame is analysed"},
      {"threshold", "it is on Frigate's own scale"},
      {"audio", "for speech, see `transcribe`"},
      {"rtmp", "make a stream link in the viewer"}};
  const auto found = reasons.find(key);
  return found == reasons.end() ? "Watchword has no such setting" : found->second;
}

}  // namespace

const Node* node_at(const Node* from, std::string_view keys) {
  for (const auto key : std::views::split(keys, '.')) {
    if (from == nullptr) break;
    const auto found = std::ranges::find(from->children, std::string_view(key), &Node::key);
    from = found == from->children.end() || found->kind == Node::Kind::empty ? nullptr : &*found;
  }
  return from;
}

std::span<const Node> members_of(const Node* node) {
  if (node == nullptr) return {};
  return node->kind == Node::Kind::text ? std::span(node, 1) : std::span(node->children);
}

std::optional<double> number_in(std::string_view text) {
  text = trim(text);
  double value = 0;
  const char* const end = std::to_address(text.end());
  const auto parsed = std::from_chars(std::to_address(text.begin()), end, value);
  return parsed.ec == std::errc() && parsed.ptr == end && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

const Node* Document::inherited(const Node& camera, std::string_view keys) {
  const Node* const own = node_at(&camera, keys);
  const Node* const shared = node_at(root(), keys);
  if (own != nullptr) take(shared);
  return own != nullptr ? own : shared;
}

std::optional<std::string> Document::text(const Node* node) {
  if (node == nullptr) return std::nullopt;
  take(node);
  if (node->kind == Node::Kind::text) return node->text;
  // Without quotes, YAML takes a variable for a map.
  if (node->children.size() == 1 && node->children.front().key.starts_with(variable_prefix))
    return "{" + node->children.front().key + "}";
  leave_out(*node, "it is not one value");
  return std::nullopt;
}

std::optional<double> Document::number(const Node* node) {
  return text(node).and_then([&](const std::string& spelled) -> std::optional<double> {
    if (const auto value = number_in(spelled); value >= 0) return value;
    leave_out(*node, "it is not a number from 0 up");
    return std::nullopt;
  });
}

std::optional<bool> Document::flag(const Node* node) {
  return text(node).and_then([&](const std::string& spelled) -> std::optional<bool> {
    if (is_among(to_lower(spelled), {"true", "yes", "on", "1"})) return true;
    if (is_among(to_lower(spelled), {"false", "no", "off", "0"})) return false;
    leave_out(*node, "it is neither true nor false");
    return std::nullopt;
  });
}

std::vector<std::string> Document::words(const Node* node) {
  take(node);
  std::vector<std::string> found;
  for (const Node& each : members_of(node)) {
    if (auto word = text(&each)) found.push_back(std::move(*word));
  }
  return found;
}

std::string Document::with_variables(std::string_view text, Respell literal) {
  std::string made;
  std::string plain;
  const auto end_plain = [&] {
    for (const char letter : literal != nullptr ? literal(plain) : plain) {
      if (letter == '{' && made.ends_with('$')) made += '$';
      made += letter;
    }
    plain.clear();
  };
  while (!text.empty()) {
    const std::size_t open = text.starts_with("${") ? 2 : 1;
    const std::size_t close =
        text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_", open);
    const bool is_variable = close != std::string_view::npos && close > open && text[close] == '}' &&
                             (open == 2 || (text.starts_with('{') && text.substr(1).starts_with(variable_prefix)));
    if (!is_variable) {
      plain += text.front();
      text.remove_prefix(text.starts_with("{{") || text.starts_with("}}") ? 2 : 1);
      continue;
    }
    const std::string name(text.substr(open, close - open));
    text.remove_prefix(close + 1);
    if (const auto value = this->text(node_at(root(), "environment_vars." + name))) {
      plain += *value;
    } else {
      end_plain();
      made += "${" + name + "}";
      variables_.insert(name);
    }
  }
  end_plain();
  return made;
}

bool Document::is_touched(const Node& node) const {
  return taken_.contains(&node) || remarks_.contains(&node) ||
         std::ranges::any_of(node.children, [this](const Node& child) { return is_touched(child); });
}

void Document::add_notes(const Node& node, const std::string& path, bool taken, Notes& notes) const {
  taken = taken || taken_.contains(&node) || remarks_.contains(&node);
  if (const auto found = remarks_.find(&node); found != remarks_.end()) {
    for (const std::string& words : found->second) notes.emplace(node.line, formatted("{}: {}", path, words));
  }
  if (!is_touched(node)) {
    const bool has_value = node.kind == Node::Kind::text || !node.children.empty();
    if (!taken && has_value) notes.emplace(node.line, formatted("{}: left out: {}", path, reason_for(node.key)));
    return;
  }
  for (const Node& child : node.children)
    add_notes(child, child.key.empty() ? path : join_path(path, child.key), taken, notes);
}

std::vector<std::string> Document::notes(const std::string& file) const {
  Notes found;
  add_notes(root_, "", false, found);
  std::vector<std::string> lines;
  lines.reserve(found.size() + variables_.size());
  for (const auto& [line, words] : found) lines.push_back(formatted("{}, line {}: {}", file, line, words));
  for (const std::string& name : variables_)
    lines.push_back(formatted("Set the environment variable {} for Watchword, as you did for Frigate.", name));
  return lines;
}

}  // namespace watchword::config::frigate
