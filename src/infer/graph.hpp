#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "infer/tensor.hpp"

namespace watchword::infer {

/// An input or output of a model.
struct Port {
  std::string name;
  ElementType type = ElementType::float32;
  Shape shape;
};

/// A model written in code, for Session::build, which reports any mistake in it.
class Graph {
 public:
  static constexpr int onnx_opset = 20;
  static constexpr int onnx_float32 = 1;  ///< As the "to" of a Cast.
  static constexpr int onnx_float16 = 10;

  /// Names a tensor in the graph. An empty one leaves out an operator's optional input.
  using Value = std::string;
  using Integers = std::vector<std::int64_t>;
  using Attribute = std::variant<std::int64_t, float, std::string, Integers>;
  using Attributes = std::map<std::string, Attribute>;

  struct Node {
    std::string domain;
    std::string type;
    std::vector<Value> inputs;
    std::vector<Value> outputs;
    Attributes attributes;
  };

  Value input(Port port);
  void output(Port port, Value value);
  /// An output with no name of its own, which its operator writes straight to where the caller wants it.
  void direct_output(Value value, Shape shape, ElementType type = ElementType::float32);

  Value constant(Tensor tensor);
  /// A constant list, such as a shape or axes.
  Value integers(Integers values);

  /// `type` is an ONNX operator, such as "Conv", or one with its domain: "com.microsoft.MultiHeadAttention".
  Value apply(const std::string& type, std::vector<Value> inputs, Attributes attributes = {});
  /// The same for an operator with several outputs.
  std::vector<Value> apply_many(const std::string& type, int outputs, std::vector<Value> inputs,
                                Attributes attributes = {});

 private:
  friend class Session;

  Value fresh_name();

  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
  std::vector<std::pair<Value, Tensor>> constants_;
  std::vector<Node> nodes_;
  int names_ = 0;
};

}  // namespace watchword::infer
