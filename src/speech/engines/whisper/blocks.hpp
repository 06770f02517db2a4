#pragma once

#include <string>
#include <vector>

#include "infer/layers.hpp"
#include "speech/engines/whisper/checkpoint.hpp"

namespace watchword::whisper {

/// The parts that the encoder's and the decoder's layers have in common. Values are [..., width].
class Blocks : public infer::Layers {
 public:
  Blocks(const Checkpoint& checkpoint, Precision precision, std::stop_token stop)
      : Layers(checkpoint.weights, std::move(stop)), width_(checkpoint.sizes.width), precision_(precision) {}

  Value norm(const Value& input, const std::string& name) { return layer_norm(input, name, width_); }

  /// Several of an attention's projections ('q', 'k', 'v' or all) as one product, side by side.
  Value project(const Value& input, const std::string& attention, std::string_view parts) {
    std::vector<float> weights;
    std::vector<float> bias;
    for (const char part : parts) {
      const std::string name = attention + "." + part + "_proj";
      const std::vector<float> matrix = read(name + ".weight", {width_, width_});
      const std::vector<float> offsets = part == 'k' ? std::vector<float>(width_) : read(name + ".bias", {width_});
      weights.insert(weights.end(), matrix.begin(), matrix.end());
      bias.insert(bias.end(), offsets.begin(), offsets.end());
    }
    return product(input, weights, constant({{std::ssize(bias)}, bias}), width_, precision_);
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
