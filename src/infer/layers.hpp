#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "infer/graph.hpp"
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
  };

  struct Convolution {
    int inputs = 0;
    int outputs = 0;
    int kernel = 1;
    int stride = 1;
  };

  explicit Layers(Safetensors weights, std::stop_token stop = {})
      : weights_(std::move(weights)), stop_(std::move(stop)) {}

  Value parameter(const std::string& name, const Shape& shape);

  /// Adds the bias if the layer has one.
  Value linear(const Value& input, const std::string& name, int inputs, int outputs,
               Precision precision = Precision::exact);
  /// The same from weights in hand, as [outputs, inputs]. `bias` may be empty.
  Value product(const Value& input, std::span<const float> weights, const Value& bias, int inputs, Precision precision);
  Value layer_norm(const Value& input, const std::string& name, int width);

  /// A square convolution, padded by half its kernel, with the batch norm that follows it folded in.
  Value convolution(const Value& input, const std::string& name, const std::string& norm, Convolution form);

  /// Zeros after a failure.
  std::vector<float> read(const std::string& name, const Shape& shape);
  bool failed() const { return failure_.has_value(); }

  Result<Session> finish(int threads, Device device = Device::cpu) &&;

 private:
  Value block_product(const Value& input, std::span<const float> weights, const Value& bias, int inputs, int bits);

  Safetensors weights_;
  std::stop_token stop_;
  std::optional<Error> failure_;
};

}  // namespace watchword::infer
