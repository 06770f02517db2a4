#include "infer/graph.hpp"

#include <algorithm>

namespace watchword::infer {

Graph::Value Graph::input(Port port) { return inputs_.emplace_back(std::move(port)).name; }

void Graph::output(Port port, Value value) {
  nodes_.push_back({.type = "Identity", .inputs = {std::move(value)}, .outputs = {port.name}});
  outputs_.push_back(std::move(port));
}

void Graph::direct_output(Value value, Shape shape, ElementType type) {
  outputs_.push_back({std::move(value), type, std::move(shape)});
}

Graph::Value Graph::constant(Tensor tensor) { return constants_.emplace_back(fresh_name(), std::move(tensor)).first; }

Graph::Value Graph::integers(Integers values) {
  Shape shape{std::ssize(values)};
  return constant(Tensor(std::move(shape), std::move(values)));
}

Graph::Value Graph::apply(const std::string& type, std::vector<Value> inputs, Attributes attributes) {
  return apply_many(type, 1, std::move(inputs), std::move(attributes)).front();
}

std::vector<Graph::Value> Graph::apply_many(const std::string& type, int outputs, std::vector<Value> inputs,
                                            Attributes attributes) {
  Node node{.type = type, .inputs = std::move(inputs), .attributes = std::move(attributes)};
  if (const auto dot = type.rfind('.'); dot != std::string::npos) {
    node.domain = type.substr(0, dot);
    node.type = type.substr(dot + 1);
  }
  std::generate_n(std::back_inserter(node.outputs), outputs, [this] { return fresh_name(); });
  return nodes_.emplace_back(std::move(node)).outputs;
}

Graph::Value Graph::fresh_name() { return "#" + std::to_string(names_++); }

}  // namespace watchword::infer
