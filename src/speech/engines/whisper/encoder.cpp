#include "speech/engines/whisper/encoder.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "speech/engines/whisper/half_encoder.hpp"

namespace watchword::whisper {
namespace {

using infer::any_length;
using infer::Tensor;

constexpr int margin_positions = 50;
constexpr int padding_stride = 11;
constexpr int max_block_rows = 128;

/// A convolution's last position sees the edge, and the sound rings on into the first ones after it.
constexpr int least_padding = 4;

Result<infer::Session> build_stem(Blocks graph, infer::Device device, const Dimensions& sizes,
                                  const std::string& encoder) {
  const auto convolve = [&](const Blocks::Value& input, const std::string& name, int inputs, int stride) {
    const Blocks::Value sums = graph.apply("Conv",
                                           {input, graph.parameter(name + ".weight", {sizes.width, inputs, 3}),
                                            graph.parameter(name + ".bias", {sizes.width})},
                                           {{"pads", Blocks::Integers{1, 1}}, {"strides", Blocks::Integers{stride}}});
    return graph.apply("Gelu", {sums});
  };
  Blocks::Value value = graph.input({.name = "features", .shape = {1, sizes.mel_bins, any_length}});
  value = convolve(value, encoder + ".conv1", sizes.mel_bins, 1);
  value = convolve(value, encoder + ".conv2", sizes.width, 2);
  graph.direct_output(graph.apply("Transpose", {value}, {{"perm", Blocks::Integers{0, 2, 1}}}),
                      {1, any_length, sizes.width});
  return std::move(graph).finish(1, device);
}

/// `norm` may be empty.
Result<infer::Session> build_projection(Blocks graph, infer::Device device, int width, const std::string& norm,
                                        const std::string& attention, std::string_view parts) {
  const Blocks::Value states = graph.input({.name = "states", .shape = {any_length, width}});
  graph.direct_output(graph.project(norm.empty() ? states : graph.norm(states, norm), attention, parts),
                      {any_length, width * std::ssize(parts)});
  return std::move(graph).finish(1, device);
}

/// Each head has operators of its own, so that its scores stay in the processor's cache. `last_norm` may be empty.
Result<infer::Session> build_layer(Blocks graph, infer::Device device, const Dimensions& sizes,
                                   const std::string& layer, const std::string& last_norm) {
  const int head_width = sizes.width / sizes.encoder.heads;
  Blocks::Value states = graph.input({.name = "states", .shape = {any_length, sizes.width}});
  const Blocks::Value log_weights = graph.input({.name = "log_weights", .shape = {any_length}});
  std::vector<Blocks::Value> heads;
  for (int head = 0; head < sizes.encoder.heads; ++head) {
    const auto input = [&](const char* name) {
      return graph.input({.name = name + std::to_string(head), .shape = {any_length, head_width}});
    };
    const Blocks::Value queries = input("queries");
    const Blocks::Value keys = input("keys");
    const Blocks::Value scores = graph.apply("Gemm", {queries, keys, log_weights},
                                             {{"transB", 1}, {"alpha", 1 / std::sqrt(static_cast<float>(head_width))}});
    heads.push_back(graph.apply("MatMul", {graph.apply("Softmax", {scores}), input("values")}));
  }
  states = graph.add_attended(states, graph.apply("Concat", heads, {{"axis", 1}}), layer + ".self_attn");
  states = graph.add_feed_forward(states, layer, sizes.encoder.hidden);
  graph.direct_output(last_norm.empty() ? states : graph.norm(states, last_norm), {any_length, sizes.width});
  return std::move(graph).finish(1, device);
}

Result<> build_each(Cores& cores, int count, const std::function<Result<infer::Session>(int)>& build,
                    std::vector<infer::Session>& sessions) {
  std::vector<std::optional<infer::Session>> built(count);
  const auto build_one = [&](int index) {
    return build(index).transform([&](infer::Session session) { built[index] = std::move(session); });
  };
  return cores.share(count, build_one).transform([&] {
    for (std::optional<infer::Session>& session : built) sessions.push_back(std::move(*session));
  });
}

/// The positions of one window, cut into an even number of blocks.
class Rows {
 public:
  Rows(int count, int width) : count_(count), width_(width), blocks_(((count - 1) / (2 * max_block_rows) + 1) * 2) {}

  int blocks() const { return blocks_; }
  int first(int block) const { return count_ * block / blocks_; }
  int in(int block) const { return first(block + 1) - first(block); }

  Tensor of(const std::vector<float>& states, int block) const {
    return Tensor::view({in(block), width_}, &states[first(block) * width_]);
  }

  /// Runs a projection on one block, and sorts each of its parts into [heads, positions, head width].
  Result<> project(const infer::Session& projection, const std::vector<float>& states, int block, int heads,
                   std::initializer_list<float*> parts, std::stop_token stop) const {
    const Tensor input = of(states, block);
    return projection.run({&input, 1}, stop).transform([&](const std::vector<Tensor>& outputs) {
      const int head_width = width_ / heads;
      const float* source = outputs.front().values().data();
      for (int row = first(block); row < first(block + 1); ++row) {
        for (float* const part : parts) {
          for (int head = 0; head < heads; ++head, source += head_width) {
            std::copy_n(source, head_width, part + (head * count_ + row) * head_width);
          }
        }
      }
    });
  }

 private:
  int count_;
  int width_;
  int blocks_;
};

}  // namespace

Layout Layout::full() {
  Layout layout{window_positions, std::vector<int>(window_positions), std::vector<float>(window_positions)};
  std::iota(layout.positions.begin(), layout.positions.end(), 0);
  return layout;
}

Layout Layout::thinned(int sound_positions) {
  Layout layout = full();
  layout.dense = std::min(window_positions, sound_positions + std::max(margin_positions, least_padding));
  layout.positions.resize(layout.dense);
  layout.log_weights.resize(layout.dense);
  for (int start = layout.dense; start < window_positions; start += padding_stride) {
    const int run = std::min(padding_stride, window_positions - start);
    layout.positions.push_back(start + run / 2);
    layout.log_weights.push_back(std::log(static_cast<float>(run)));
  }
  return layout;
}

Result<Encoder> Encoder::build(const Checkpoint& checkpoint, config::Precision precision, infer::Device device,
                               int threads, std::stop_token stop) {
  const Dimensions& sizes = checkpoint.sizes;
  const std::string name = checkpoint.prefix + "encoder";
  const auto graph = [&]() {
    return Blocks(checkpoint,
                  precision == config::Precision::exact ? Blocks::Precision::exact : Blocks::Precision::int8, stop);
  };
  auto stem = build_stem(graph(), device, sizes, name);
  if (!stem) return std::unexpected(stem.error());
  Encoder encoder(sizes, std::move(*stem));

  const Result<> built =
      checkpoint.weights.read(name + ".embed_positions.weight", {window_positions, sizes.width})
          .transform([&](std::vector<float> table) { encoder.position_embeddings_ = std::move(table); });
  if (!built) return std::unexpected(built.error());
  if (precision == config::Precision::half) {
    return build_half_encoder(checkpoint, device, stop).transform([&](infer::Session session) {
      encoder.half_ = std::move(session);
      return std::move(encoder);
    });
  }

  Cores cores(threads);
  const Cores::Claim claim(cores);
  const auto project = [&](int index) {
    const std::string layer = formatted("{}.layers.{}", name, index);
    return build_projection(graph(), device, sizes.width, layer + ".self_attn_layer_norm", layer + ".self_attn", "qkv");
  };
  const auto attend = [&](int index) {
    return build_layer(graph(), device, sizes, formatted("{}.layers.{}", name, index),
                       index + 1 == sizes.encoder.layers ? name + ".layer_norm" : "");
  };
  const auto hand_over = [&](int index) {
    const std::string attention = formatted("{}decoder.layers.{}.encoder_attn", checkpoint.prefix, index);
    return build_projection(graph(), device, sizes.width, "", attention, "kv");
  };
  return build_each(cores, sizes.encoder.layers, attend, encoder.layers_)
      .and_then([&] { return build_each(cores, sizes.encoder.layers, project, encoder.projections_); })
      .and_then([&] { return build_each(cores, sizes.decoder.layers, hand_over, encoder.handovers_); })
      .transform([&] { return std::move(encoder); });
}

Result<std::vector<float>> Encoder::embed(std::span<const float> samples, const Layout& layout,
                                          std::stop_token stop) const {
  const Tensor features({1, sizes_.mel_bins, 2 * layout.dense}, spectrogram_(samples, 2 * layout.dense));
  return stem_.run({&features, 1}, stop).transform([&](const std::vector<Tensor>& outputs) {
    const int width = sizes_.width;
    const int last_clear = layout.dense == window_positions ? window_positions : layout.dense - 2;
    std::vector<float> states(layout.positions.size() * width);
    for (int row = 0; row < layout.size(); ++row) {
      // All padding is alike until its position is added.
      const float* const sound = &outputs.front().values()[std::min(row, last_clear) * width];
      std::transform(sound, sound + width, &position_embeddings_[layout.positions[row] * width], &states[row * width],
                     std::plus());
    }
    return states;
  });
}

Result<Encoding> Encoder::encode_in_half(const std::vector<float>& states, Layout layout, std::stop_token stop) const {
  const int count = layout.size();
  const int heads = sizes_.decoder.heads;
  Encoding encoding{std::move(layout), std::vector<float>(states.size())};
  std::vector<infer::Destination> outputs{{{count, sizes_.width}, encoding.states.data()}};
  for (int layer = 0; layer < sizes_.decoder.layers; ++layer) {
    const auto keys = half_->allocate(states.size(), infer::ElementType::float16);
    const auto values = half_->allocate(states.size(), infer::ElementType::float16);
    if (!keys || !values) return std::unexpected((keys ? values : keys).error());
    encoding.layers.push_back({*keys, *values});
    for (const infer::Buffer& part : {*keys, *values})
      outputs.push_back(part.destination({heads, count, sizes_.width / heads}));
  }
  const std::array inputs{Tensor::view({count, sizes_.width}, states.data()),
                          Tensor::view({count}, encoding.layout.log_weights.data())};
  return half_->run_into(inputs, outputs, stop).transform([&] { return std::move(encoding); });
}

Result<Encoding> Encoder::encode(std::span<const float> samples, Layout layout, Cores& cores,
                                 std::stop_token stop) const {
  auto embedded = embed(samples, layout, stop);
  if (!embedded) return std::unexpected(embedded.error());
  if (half_) return encode_in_half(*embedded, std::move(layout), stop);
  std::vector<float> states = std::move(*embedded);
  std::vector<float> next_states(states.size());
  std::vector<float> queries(states.size());
  const auto make_room = [&] { return KeysAndValues{infer::Buffer(states.size()), infer::Buffer(states.size())}; };
  const KeysAndValues own = make_room();
  const int count = layout.size();
  const int heads = sizes_.encoder.heads;
  const int head_width = sizes_.width / heads;
  const Rows rows(count, sizes_.width);

  for (std::size_t layer = 0; layer < layers_.size(); ++layer) {
    const auto project = [&](int block) {
      return rows.project(projections_[layer], states, block, heads,
                          {queries.data(), own.keys.floats(), own.values.floats()}, stop);
    };
    const auto attend = [&](int block) {
      std::vector<Tensor> inputs{rows.of(states, block), Tensor::view({count}, layout.log_weights.data())};
      for (int head = 0; head < heads; ++head) {
        const int start = head * count * head_width;
        inputs.push_back(Tensor::view({rows.in(block), head_width}, &queries[start + rows.first(block) * head_width]));
        inputs.push_back(own.keys.view({count, head_width}, start));
        inputs.push_back(own.values.view({count, head_width}, start));
      }
      const infer::Destination output{{rows.in(block), sizes_.width}, &next_states[rows.first(block) * sizes_.width]};
      return layers_[layer].run_into(inputs, {&output, 1}, stop);
    };
    const auto done = cores.share(rows.blocks(), project).and_then([&] { return cores.share(rows.blocks(), attend); });
    if (!done) return std::unexpected(done.error());
    states.swap(next_states);
  }

  std::vector<KeysAndValues> layers;
  while (layers.size() < handovers_.size()) layers.push_back(make_room());
  const auto hand_over = [&](int part) {
    const int layer = part / rows.blocks();
    return rows.project(handovers_[layer], states, part % rows.blocks(), sizes_.decoder.heads,
                        {layers[layer].keys.floats(), layers[layer].values.floats()}, stop);
  };
  return cores.share(sizes_.decoder.layers * rows.blocks(), hand_over).transform([&] {
    return Encoding{std::move(layout), std::move(states), std::move(layers)};
  });
}

}  // namespace watchword::whisper
