#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "infer/graph.hpp"
#include "infer/prepared_weights.hpp"
#include "infer/safetensors.hpp"
#include "infer/session.hpp"

namespace watchword::infer {

/// A graph with PyTorch's common layers, each filled from the weights under its name, such as "encoder.layers.0.fc1".
/// The first failure is kept for finish(), so a model reads as a plain list of its layers.
class Layers : public Graph {
 public:
  enum class Precision {
    exact,
    int8,         ///< A quarter of the memory. Each row of the input is scaled as a whole.
    int8_blocks,  ///< Weights and input are scaled in short runs: closer to exact, but slower for many rows.
    int4_blocks,  ///< Half of that again, for a rough answer.
    half,         ///< Float16, for a graph that computes in it.
  };

  struct Convolution {
    int inputs = 0;
    int outputs = 0;
    int kernel = 1;
    int stride = 1;
  };

  /// The weights of a matrix product, which are read only if they have not been prepared before.
  struct Matrix {
    std::string name;
    int inputs = 0;
    int outputs = 0;
    std::function<std::vector<float>()> read;  ///< As [outputs, inputs].
  };

  /// `type` is what the graph computes in: float32 or float16.
  explicit Layers(Safetensors weights, std::stop_token stop = {}, PreparedWeights prepared = {},
                  ElementType type = ElementType::float32)
      : weights_(std::move(weights)), stop_(std::move(stop)), prepared_(std::move(prepared)), type_(type) {}

  ElementType type() const { return type_; }
  Value from_float32(const Value& value);
  Value to_float32(const Value& value);

  /// A constant in the graph's type.
  Value numbers(const Shape& shape, std::vector<float> values);
  Value parameter(const std::string& name, const Shape& shape);

  /// Adds the bias if the layer has one.
  Value linear(const Value& input, const std::string& name, int inputs, int outputs,
               Precision precision = Precision::exact);
  /// `bias` may be empty.
  Value product(const Value& input, const Matrix& matrix, const Value& bias, Precision precision);
  Value layer_norm(const Value& input, const std::string& name, int width);

  /// A square convolution, padded by half its kernel, with the batch norm that follows it folded in.
  Value convolution(const Value& input, const std::string& name, const std::string& norm, Convolution form);

  /// Zeros after a failure.
  std::vector<float> read(const std::string& name, const Shape& shape);

  /// What `make` gives, from the cache if it is there.
  std::vector<Tensor> prepare(const std::string& name, const std::vector<PreparedWeights::Part>& parts,
                              const std::function<std::vector<Tensor>()>& make);
  bool failed() const { return failure_.has_value(); }

  Result<Session> finish(int threads, Device device = Device::cpu) &&;

 private:
  Value int8_product(const Value& input, const Matrix& matrix);
  Value block_product(const Value& input, const Matrix& matrix, const Value& bias, int bits);

  Safetensors weights_;
  std::stop_token stop_;
  PreparedWeights prepared_;
  ElementType type_;
  std::optional<Error> failure_;
};

}  // namespace watchword::infer
