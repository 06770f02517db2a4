#include "infer/layers.hpp"

#include <algorithm>
#include <cmath>

#include "infer/quantise.hpp"

namespace watchword::infer {
namespace {

constexpr float norm_epsilon = 1e-5F;

// Seven bits: on processors without VNNI, the sum of two products of full bytes can saturate.
constexpr float max_quantised_weight = 63;

constexpr int block_length = 128;

Tensor in_float16(const Shape& shape, std::span<const float> values) {
  std::vector<_Float16> halves(values.size());
  std::ranges::transform(values, halves.begin(), [](float value) { return static_cast<_Float16>(value); });
  return {shape, std::move(halves)};
}

/// The levels as [inputs, outputs], and a step for each output.
std::vector<Tensor> quantise_rows(std::span<const float> weights, int inputs, int outputs) {
  std::vector<float> steps(outputs);
  std::vector<std::int8_t> levels(weights.size());
  for (std::size_t output = 0; output < steps.size(); ++output) {
    const std::span<const float> row = weights.subspan(output * inputs, inputs);
    steps[output] = peak_of(row) / max_quantised_weight;
    quantise(row, steps[output], &levels[output * inputs]);
  }
  return {{{inputs, outputs}, transposed(levels, outputs)}, {{outputs}, std::move(steps)}};
}

/// The packed levels, and a step for each block.
std::vector<Tensor> quantise_blocks(std::span<const float> weights, int inputs, int outputs, int bits) {
  const int blocks = (inputs + block_length - 1) / block_length;
  const int block_bytes = block_length * bits / 8;
  const float zero = 1 << (bits - 1);
  std::vector<float> steps(std::size_t{1} * outputs * blocks);
  std::vector<std::uint8_t> packed(steps.size() * block_bytes);
  for (std::size_t block = 0; block < steps.size(); ++block) {
    const int start = static_cast<int>(block % blocks) * block_length;
    const float* const run = weights.data() + block / blocks * inputs + start;
    const int length = std::min(block_length, inputs - start);
    // There is one more level below zero than above, so the largest weight takes the lowest, whatever its sign.
    const float peak = peak_of({run, run + length});
    const float* const found =
        std::find_if(run, run + length, [peak](float weight) { return std::abs(weight) == peak; });
    const float largest = found == run + length ? peak : *found;
    steps[block] = -largest / zero;
    const float scale = 1 / steps[block];
    std::uint8_t* const bytes = packed.data() + block * block_bytes;
    std::array<std::uint8_t, block_length> levels{};
    std::transform(run, run + length, levels.begin(), [&](float weight) {
      return static_cast<int>(std::min(2 * zero - 1, weight * scale + (zero + 0.5F)));
    });
    if (bits == 8) std::ranges::copy(levels, bytes);
    for (std::size_t at = 0; bits == 4 && at < block_length / 2; ++at)
      bytes[at] = levels[2 * at] | levels[2 * at + 1] << 4;
  }
  return {{{outputs, blocks, block_bytes}, std::move(packed)}, {{outputs, blocks}, std::move(steps)}};
}

}  // namespace

Graph::Value Layers::from_float32(const Value& value) {
  return type_ == ElementType::float32 ? value : apply("Cast", {value}, {{"to", onnx_float16}});
}

Graph::Value Layers::to_float32(const Value& value) {
  return type_ == ElementType::float32 ? value : apply("Cast", {value}, {{"to", onnx_float32}});
}

Graph::Value Layers::numbers(const Shape& shape, std::vector<float> values) {
  return constant(type_ == ElementType::float32 ? Tensor(shape, std::move(values)) : in_float16(shape, values));
}

Graph::Value Layers::parameter(const std::string& name, const Shape& shape) {
  return numbers(shape, read(name, shape));
}

Graph::Value Layers::linear(const Value& input, const std::string& name, int inputs, int outputs, Precision precision) {
  const Value bias = weights_.contains(name + ".bias") ? parameter(name + ".bias", {outputs}) : "";
  return product(input, {name, inputs, outputs, [&] { return read(name + ".weight", {outputs, inputs}); }}, bias,
                 precision);
}

Graph::Value Layers::product(const Value& input, const Matrix& matrix, const Value& bias, Precision precision) {
  if (precision == Precision::int8_blocks) return block_product(input, matrix, bias, 8);
  if (precision == Precision::int4_blocks) return block_product(input, matrix, bias, 4);
  // PyTorch keeps a layer's weights as [outputs, inputs]; a matrix product wants [inputs, outputs].
  const Shape shape{matrix.inputs, matrix.outputs};
  const auto turned = [&] { return transposed(matrix.read(), matrix.outputs); };
  Value result;
  if (precision == Precision::int8) {
    result = int8_product(input, matrix);
  } else if (precision == Precision::half) {
    const auto halve = [&] { return std::vector{in_float16(shape, turned())}; };
    result =
        apply("MatMul", {input, constant(prepare(matrix.name + ".half", {{ElementType::float16, shape}}, halve)[0])});
  } else {
    result = apply("MatMul", {input, constant({shape, turned()})});
  }
  return bias.empty() ? result : apply("Add", {result, bias});
}

Graph::Value Layers::int8_product(const Value& input, const Matrix& matrix) {
  const auto weights =
      prepare(matrix.name + ".int8",
              {{ElementType::int8, {matrix.inputs, matrix.outputs}}, {ElementType::float32, {matrix.outputs}}},
              [&] { return quantise_rows(matrix.read(), matrix.inputs, matrix.outputs); });
  // The operator has one scale for all rows, and a transformer has a few rows so large that they would drown the rest.
  const Value peaks = apply("ReduceMax", {apply("Abs", {input}), integers({-1})});
  const Value scales = apply("Max", {peaks, constant({{}, std::vector{1e-20F}})});
  const Value sums = apply("com.microsoft.DynamicQuantizeMatMul",
                           {apply("Div", {input, scales}), constant(weights[0]), constant(weights[1])});
  return apply("Mul", {sums, scales});
}

Graph::Value Layers::block_product(const Value& input, const Matrix& matrix, const Value& bias, int bits) {
  const int blocks = (matrix.inputs + block_length - 1) / block_length;
  const auto weights = prepare(matrix.name + ".blocks" + std::to_string(bits),
                               {{ElementType::uint8, {matrix.outputs, blocks, block_length * bits / 8}},
                                {ElementType::float32, {matrix.outputs, blocks}}},
                               [&] { return quantise_blocks(matrix.read(), matrix.inputs, matrix.outputs, bits); });
  constexpr int int8_arithmetic = 4;
  return apply("com.microsoft.MatMulNBits", {input, constant(weights[0]), constant(weights[1]), "", "", bias},
               {{"K", matrix.inputs},
                {"N", matrix.outputs},
                {"bits", bits},
                {"block_size", block_length},
                {"accuracy_level", int8_arithmetic}});
}

std::vector<Tensor> Layers::prepare(const std::string& name, const std::vector<PreparedWeights::Part>& parts,
                                    const std::function<std::vector<Tensor>()>& make) {
  if (auto found = prepared_.find(name, parts)) return std::move(*found);
  std::vector<Tensor> made = make();
  if (!failed()) prepared_.keep(name, made);
  return made;
}

Graph::Value Layers::layer_norm(const Value& input, const std::string& name, int width) {
  return apply("LayerNormalization", {input, parameter(name + ".weight", {width}), parameter(name + ".bias", {width})},
               {{"epsilon", norm_epsilon}});
}

Graph::Value Layers::convolution(const Value& input, const std::string& name, const std::string& norm,
                                 Convolution form) {
  const Shape shape{form.outputs, form.inputs, form.kernel, form.kernel};
  std::vector<float> weights = read(name + ".weight", shape);
  std::vector<float> bias = read(norm + ".bias", {form.outputs});
  const std::vector<float> gain = read(norm + ".weight", {form.outputs});
  const std::vector<float> mean = read(norm + ".running_mean", {form.outputs});
  const std::vector<float> variance = read(norm + ".running_var", {form.outputs});

  const std::size_t filter_size = weights.size() / form.outputs;
  for (int output = 0; output < form.outputs; ++output) {
    const float scale = gain[output] / std::sqrt(variance[output] + norm_epsilon);
    for (float& weight : std::span(weights).subspan(output * filter_size, filter_size)) weight *= scale;
    bias[output] -= mean[output] * scale;
  }
  return apply("Conv", {input, constant({shape, std::move(weights)}), constant({{form.outputs}, std::move(bias)})},
               {{"pads", Integers(4, form.kernel / 2)}, {"strides", Integers(2, form.stride)}});
}

Result<Session> Layers::finish(int threads, Device device) && {
  if (failure_) return std::unexpected(*failure_);
  return Session::build(std::move(static_cast<Graph&>(*this)), threads, stop_, device);
}

std::vector<float> Layers::read(const std::string& name, const Shape& shape) {
  if (stop_.stop_requested()) failure_ = Error{Fault::cancelled, "loading the model was cancelled"};
  if (!failure_) {
    auto values = weights_.read(name, shape);
    if (values) return std::move(*values);
    failure_ = values.error();
  }
  return std::vector<float>(element_count(shape));
}

}  // namespace watchword::infer
