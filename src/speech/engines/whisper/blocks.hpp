#pragma once

#include <string>
#include <vector>

#include "base/format.hpp"
#include "infer/layers.hpp"
#include "speech/engines/whisper/checkpoint.hpp"

namespace watchword::whisper {

/// The parts that the encoder's and the decoder's layers have in common. Values are [..., width].
class Blocks : public infer::Layers {
 public:
  Blocks(const Checkpoint& checkpoint, Precision precision, std::stop_token stop)
      : Layers(checkpoint.weights, std::move(stop), checkpoint.prepared,
               precision == Precision::half ? infer::ElementType::float16 : infer::ElementType::float32),
        width_(checkpoint.sizes.width),
        precision_(precision) {}

  Value norm(const Value& input, const std::string& name) { return layer_norm(input, name, width_); }

  /// Between [positions, heads, head width] and [heads, positions, head width].
  Value swap_axes(const Value& value) { return apply("Transpose", {value}, {{"perm", Integers{1, 0, 2}}}); }

  /// Several of an attention's projections ('q', 'k', 'v' or all) as one product, side by side.
  Value project(const Value& input, const std::string& attention, std::string_view parts) {
    const auto join = [&](const char* kind, const infer::Shape& shape) {
      std::vector<float> joined;
      for (const char part : parts) {
        const bool is_absent = part == 'k' && shape.size() == 1;
        const std::vector<float> values =
            is_absent ? std::vector<float>(width_) : read(formatted("{}.{}_proj.{}", attention, part, kind), shape);
        joined.insert(joined.end(), values.begin(), values.end());
      }
      return joined;
    };
    const int outputs = width_ * static_cast<int>(parts.size());
    return product(
        input,
        {formatted("{}.{}", attention, parts), width_, outputs, [&] { return join("weight", {width_, width_}); }},
        numbers({outputs}, join("bias", {width_})), precision_);
  }

  Value add_attended(const Value& state, const Value& attended, const std::string& attention) {
    return apply("Add", {state, linear(attended, attention + ".out_proj", width_, width_, precision_)});
  }

  Value add_feed_forward(const Value& state, const std::string& layer, int hidden) {
    const Value wide = linear(norm(state, layer + ".final_layer_norm"), layer + ".fc1", width_, hidden, precision_);
    return apply("Add", {state, linear(apply("Gelu", {wide}), layer + ".fc2", hidden, width_, precision_)});
  }

 private:
  int width_;
  Precision precision_;
};

}  // namespace watchword::whisper
