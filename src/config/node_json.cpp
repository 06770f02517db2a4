#include <nlohmann/json.hpp>

#include "base/format.hpp"
#include "base/text.hpp"
#include "config/limits.hpp"
#include "config/node.hpp"

namespace watchword::config {
namespace {

Node convert_json(const nlohmann::json& value, std::size_t depth, std::size_t& values) {
  if (depth > limits::depth) throw Refusal(formatted("settings may nest at most {} deep", limits::depth));
  if (++values > limits::values) throw Refusal(formatted("settings may hold at most {} values", limits::values));
  if (value.is_null()) return {};
  if (!value.is_structured()) {
    return {.kind = Node::Kind::text, .text = value.is_string() ? value.get<std::string>() : value.dump()};
  }
  Node node{.kind = value.is_object() ? Node::Kind::map : Node::Kind::list};
  for (auto item = value.begin(); item != value.end(); ++item) {
    node.children.push_back(convert_json(*item, depth + 1, values));
    if (!value.is_object()) continue;
    if (!is_utf8(item.key())) throw Refusal("a key is not UTF-8");
    node.children.back().key = item.key();
  }
  return node;
}

}  // namespace

Node to_node(const nlohmann::json& value) {
  std::size_t values = 0;
  return convert_json(value, 0, values);
}

nlohmann::json to_document(const Node& node) {
  if (node.kind == Node::Kind::empty) return nullptr;
  if (node.kind == Node::Kind::text) return node.text;
  if (node.kind == Node::Kind::literal) return nlohmann::json::parse(node.text);
  auto document = node.kind == Node::Kind::map ? nlohmann::json::object() : nlohmann::json::array();
  for (const Node& child : node.children) {
    auto value = to_document(child);
    if (document.is_array()) {
      document.push_back(std::move(value));
    } else if (value.is_array() || !value.empty()) {
      document[child.key] = std::move(value);
    }
  }
  return document;
}

}  // namespace watchword::config
