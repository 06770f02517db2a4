#include "vision/detect/detr_graph.hpp"

#include <cmath>
#include <numbers>

#include "base/format.hpp"
#include "infer/layers.hpp"

namespace watchword::vision {
namespace {

class DetrGraph : public infer::Layers {
 public:
  /// A GPU has no kernel for the int8 product.
  DetrGraph(infer::Safetensors weights, infer::Device device, std::stop_token stop)
      : Layers(std::move(weights), std::move(stop)),
        precision_(device == infer::Device::cpu ? Precision::int8 : Precision::exact) {}

  /// ResNet-50 without its last stage, which has most of its weights.
  void add_front() {
    const std::string name = backbone_name;
    Value value = input({.name = "picture", .shape = {1, 3, infer::any_length, infer::any_length}});
    value = relu(convolution(value, name + "conv1", name + "bn1", {3, 64, 7, 2}));
    value = apply("MaxPool", {value},
                  {{"kernel_shape", Integers{3, 3}}, {"strides", Integers{2, 2}}, {"pads", Integers(4, 1)}});
    for (int stage = 1; stage <= 3; ++stage) value = backbone_stage(value, stage);
    output(joint(), value);
  }

  void add_back() {
    const Value features = backbone_stage(input(joint()), 4);
    const Value places = place_embedding(features);
    const Value queries = decoder(encoder(tokens(features), places), places);

    const Value logits = linear(queries, "class_labels_classifier", width, detr_classes + 1);
    output({.name = "scores", .shape = {1, detr_queries, detr_classes + 1}}, apply("Softmax", {logits}));
    Value box = relu(linear(queries, "bbox_predictor.layers.0", width, width));
    box = relu(linear(box, "bbox_predictor.layers.1", width, width));
    box = apply("Sigmoid", {linear(box, "bbox_predictor.layers.2", width, 4)});
    output({.name = "boxes", .shape = {1, detr_queries, 4}}, box);
  }

 private:
  static constexpr const char* backbone_name = "model.backbone.conv_encoder.model.";
  static constexpr std::array stage_widths{64, 256, 512, 1024, 2048};
  static constexpr std::array stage_blocks{0, 3, 4, 6, 3};
  static constexpr int width = 256;
  static constexpr int hidden_width = 2048;
  static constexpr int heads = 8;
  static constexpr int depth = 6;

  Precision precision_;

  Value relu(const Value& value) { return apply("Relu", {value}); }
  Value add(const Value& a, const Value& b) { return apply("Add", {a, b}); }
  Value dense(const Value& value, const std::string& name, int inputs = width, int outputs = width) {
    return linear(value, name, inputs, outputs, precision_);
  }
  Value scalar(float value) { return constant({{}, std::vector{value}}); }

  static infer::Port joint() {
    return {.name = "features", .shape = {1, stage_widths[3], infer::any_length, infer::any_length}};
  }

  Value backbone_stage(Value value, int stage) {
    for (int block = 0; block < stage_blocks[stage]; ++block) {
      value = bottleneck(value, formatted("{}layer{}.{}.", backbone_name, stage, block),
                         stage_widths[block == 0 ? stage - 1 : stage], stage_widths[stage],
                         stage > 1 && block == 0 ? 2 : 1);
    }
    return value;
  }

  Value bottleneck(const Value& start, const std::string& name, int inputs, int outputs, int stride) {
    const int narrow = outputs / 4;
    Value value = relu(convolution(start, name + "conv1", name + "bn1", {inputs, narrow}));
    value = relu(convolution(value, name + "conv2", name + "bn2", {narrow, narrow, 3, stride}));
    value = convolution(value, name + "conv3", name + "bn3", {narrow, outputs});
    if (inputs == outputs) return relu(add(value, start));
    return relu(
        add(value, convolution(start, name + "downsample.0", name + "downsample.1", {inputs, outputs, 1, stride})));
  }

  /// From [1, channels, rows, columns] to [1, cells, width].
  Value tokens(const Value& features) {
    const Value projected =
        apply("Conv", {features, parameter("model.input_projection.weight", {width, stage_widths.back(), 1, 1}),
                       parameter("model.input_projection.bias", {width})});
    return apply("Transpose", {apply("Reshape", {projected, integers({1, width, -1})})}, {{"perm", Integers{0, 2, 1}}});
  }

  /// 1/n, 2/n ... 1 for the n cells along an axis.
  Value cell_fractions(const Value& features, std::int64_t axis) {
    const Value length = apply("Squeeze", {apply("Shape", {features}, {{"start", axis}, {"end", axis + 1}})});
    const Value count = apply("Cast", {length}, {{"to", onnx_float32}});
    return apply("Div", {apply("Range", {scalar(1), add(count, scalar(1)), scalar(1)}), count});
  }

  /// [1, cells, width]: pairs of sine and cosine at falling frequencies, of the row and then of the column.
  Value place_embedding(const Value& features) {
    constexpr int half = width / 2;
    constexpr float pi = std::numbers::pi_v<float>;
    std::vector<float> per_row(width);
    std::vector<float> per_column(width);
    std::vector<float> phase(width);
    for (int channel = 0; channel < half; ++channel) {
      per_row[channel] = per_column[half + channel] =
          2 * pi / std::pow(10000.0F, 1.0F * (channel - channel % 2) / half);
      phase[channel] = phase[half + channel] = channel % 2 == 0 ? 0 : pi / 2;
    }
    const Value rows = apply("Reshape", {cell_fractions(features, 2), integers({-1, 1, 1})});
    const Value columns = apply("Reshape", {cell_fractions(features, 3), integers({1, -1, 1})});
    const Value angles = add(apply("Mul", {rows, constant({{width}, per_row})}),
                             apply("Mul", {columns, constant({{width}, per_column})}));
    return apply("Reshape", {apply("Sin", {add(angles, constant({{width}, phase}))}), integers({1, -1, width})});
  }

  /// With the residual and the norm that follow.
  Value attend(const Value& state, const std::string& name, const Value& query, const Value& key, const Value& value) {
    const Value mixed =
        apply("com.microsoft.MultiHeadAttention",
              {dense(query, name + ".q_proj"), dense(key, name + ".k_proj"), dense(value, name + ".v_proj")},
              {{"num_heads", heads}});
    return layer_norm(add(state, dense(mixed, name + ".out_proj")), name + "_layer_norm", width);
  }

  Value attend_to_self(const Value& state, const std::string& layer, const Value& places) {
    const Value placed = add(state, places);
    return attend(state, layer + "self_attn", placed, placed, state);
  }

  Value feed_forward(const Value& state, const std::string& layer) {
    const Value hidden = relu(dense(state, layer + "fc1", width, hidden_width));
    return layer_norm(add(state, dense(hidden, layer + "fc2", hidden_width, width)), layer + "final_layer_norm", width);
  }

  Value encoder(Value state, const Value& places) {
    for (int index = 0; index < depth; ++index) {
      const std::string layer = formatted("model.encoder.layers.{}.", index);
      state = feed_forward(attend_to_self(state, layer, places), layer);
    }
    return state;
  }

  Value decoder(const Value& memory, const Value& places) {
    const Value keys = add(memory, places);
    const Value queries = parameter("model.query_position_embeddings.weight", {detr_queries, width});
    Value state = constant({{1, detr_queries, width}, std::vector<float>(detr_queries * width)});
    for (int index = 0; index < depth; ++index) {
      const std::string layer = formatted("model.decoder.layers.{}.", index);
      state = attend_to_self(state, layer, queries);
      state = feed_forward(attend(state, layer + "encoder_attn", add(state, queries), keys, memory), layer);
    }
    return layer_norm(state, "model.decoder.layernorm", width);
  }
};

}  // namespace

Result<DetrNetwork> build_detr(const std::filesystem::path& weights, infer::Device device, int threads,
                               std::stop_token stop) {
  const auto file = infer::Safetensors::open(weights);
  if (!file) return std::unexpected(file.error());
  const auto build = [&](void (DetrGraph::*add_part)()) {
    DetrGraph graph(*file, device, stop);
    (graph.*add_part)();
    return std::move(graph).finish(threads, device);
  };
  auto back = build(&DetrGraph::add_back);  // The larger part first, while least is held.
  if (!back) return std::unexpected(back.error());
  auto front = build(&DetrGraph::add_front);
  if (!front) return std::unexpected(front.error());
  return DetrNetwork{std::move(*front), std::move(*back)};
}

}  // namespace watchword::vision
