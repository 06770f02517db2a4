#include "speech/engines/whisper/half_encoder.hpp"

#include <cmath>

namespace watchword::whisper {
namespace {

class HalfEncoderGraph : public Blocks {
 public:
  HalfEncoderGraph(const Checkpoint& checkpoint, std::stop_token stop)
      : Blocks(checkpoint, Precision::half, std::move(stop)), sizes_(checkpoint.sizes), prefix_(checkpoint.prefix) {}

  void describe() {
    Value states = from_float32(input({.name = "states", .shape = {infer::any_length, sizes_.width}}));
    const Value log_weights = from_float32(input({.name = "log_weights", .shape = {infer::any_length}}));
    for (int index = 0; index < sizes_.encoder.layers && !failed(); ++index) {
      const std::string layer = formatted("{}encoder.layers.{}", prefix_, index);
      states = add_feed_forward(attend(states, log_weights, layer), layer, sizes_.encoder.hidden);
    }
    states = norm(states, prefix_ + "encoder.layer_norm");
    direct_output(to_float32(states), {infer::any_length, sizes_.width});
    const int heads = sizes_.decoder.heads;
    for (int index = 0; index < sizes_.decoder.layers && !failed(); ++index) {
      for (const char* part : {"k", "v"}) {
        direct_output(
            by_head(project(states, formatted("{}decoder.layers.{}.encoder_attn", prefix_, index), part), heads),
            {heads, infer::any_length, sizes_.width / heads}, infer::ElementType::float16);
      }
    }
  }

 private:
  Value by_head(const Value& rows, int heads) {
    return swap_axes(apply("Reshape", {rows, integers({-1, heads, sizes_.width / heads})}));
  }

  Value attend(const Value& states, const Value& log_weights, const std::string& layer) {
    const int heads = sizes_.encoder.heads;
    const int head_width = sizes_.width / heads;
    const Value normed = norm(states, layer + ".self_attn_layer_norm");
    const auto part = [&](const char* name) { return by_head(project(normed, layer + ".self_attn", name), heads); };
    // Scaled before the product, which could otherwise pass the range of float16.
    const Value queries = apply("Mul", {part("q"), numbers({}, {1 / std::sqrt(static_cast<float>(head_width))})});
    const Value scores = apply("com.microsoft.FusedMatMul", {queries, part("k")}, {{"transB", 1}});
    const Value attended = apply("MatMul", {apply("Softmax", {apply("Add", {scores, log_weights})}), part("v")});
    return add_attended(states, apply("Reshape", {swap_axes(attended), integers({-1, sizes_.width})}),
                        layer + ".self_attn");
  }

  Dimensions sizes_;
  std::string prefix_;
};

}  // namespace

Result<infer::Session> build_half_encoder(const Checkpoint& checkpoint, infer::Device device, std::stop_token stop) {
  HalfEncoderGraph graph(checkpoint, std::move(stop));
  graph.describe();
  return std::move(graph).finish(1, device);
}

}  // namespace watchword::whisper
