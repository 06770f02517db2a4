#include "speech/engines/whisper/decoder.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "infer/quantise.hpp"
#include "speech/engines/whisper/blocks.hpp"

namespace watchword::whisper {
namespace {

// Rough logits this close to the best are worked out again, up to this many of them.
constexpr float refined_range = 8;
constexpr std::size_t max_refined = 64;

/// The decoder as one graph, for a prompt and for a single token alike.
class DecoderGraph : public Blocks {
 public:
  DecoderGraph(const Checkpoint& checkpoint, Precision precision, std::stop_token stop)
      : Blocks(checkpoint, precision, std::move(stop)),
        checkpoint_(checkpoint),
        width_(checkpoint.sizes.width),
        heads_(checkpoint.sizes.decoder.heads) {}

  void describe(const Matrix& output_weights, Precision output_precision) {
    Value states = from_float32(input({.name = "states", .shape = {1, infer::any_length, width_}}));
    last_index_ = input({"last_index", infer::ElementType::int32, {1}});
    length_ = input({"length", infer::ElementType::int32, {1}});
    log_weights_ = from_float32(input({.name = "log_weights", .shape = {infer::any_length}}));
    for (int index = 0; index < checkpoint_.sizes.decoder.layers && !failed(); ++index) {
      const std::string layer = formatted("{}decoder.layers.{}", checkpoint_.prefix, index);
      states = attend_to_text(states, layer);
      states = attend_to_sound(states, layer, index);
      states = add_feed_forward(states, layer, checkpoint_.sizes.decoder.hidden);
    }
    const Value state = norm(last_row(states), checkpoint_.prefix + "decoder.layer_norm");
    direct_output(to_float32(state), {1, width_});
    direct_output(to_float32(product(state, output_weights, "", output_precision)), {1, infer::any_length});
    direct_output(to_float32(apply("Concat", alignments_, {{"axis", 0}})), {infer::any_length, infer::any_length});
  }

 private:
  Value last_row(const Value& value) { return apply("Gather", {value, constant({{}, Integers{-1}})}, {{"axis", 1}}); }

  Value attend_to_text(const Value& states, const std::string& layer) {
    const infer::Shape shape{1, heads_, infer::any_length, width_ / heads_};
    const Value keys = input({layer + ".text_keys", type(), shape});
    const Value values = input({layer + ".text_values", type(), shape});
    const Value packed = project(norm(states, layer + ".self_attn_layer_norm"), layer + ".self_attn", "qkv");
    // Of the fused attentions, only this one both takes several tokens and adds to its cache in place.
    const auto results =
        apply_many("com.microsoft.GroupQueryAttention", 3, {packed, "", "", keys, values, last_index_, length_},
                   {{"num_heads", heads_}, {"kv_num_heads", heads_}});
    direct_output(results[1], shape, type());
    direct_output(results[2], shape, type());
    return add_attended(states, results[0], layer + ".self_attn");
  }

  Value attend_to_sound(const Value& states, const std::string& layer, int index) {
    const int head_width = width_ / heads_;
    const Value keys = input({layer + ".sound_keys", type(), {heads_, infer::any_length, head_width}});
    const Value values = input({layer + ".sound_values", type(), {heads_, infer::any_length, head_width}});

    Value queries = project(norm(states, layer + ".encoder_attn_layer_norm"), layer + ".encoder_attn", "q");
    queries = apply("Mul", {queries, numbers({}, {1 / std::sqrt(static_cast<float>(head_width))})});
    queries = swap_axes(apply("Reshape", {queries, integers({-1, heads_, head_width})}));
    const Value scores = apply("com.microsoft.FusedMatMul", {queries, keys}, {{"transB", 1}});
    const Value shares = apply("Softmax", {apply("Add", {scores, log_weights_})});

    Integers aligned;
    for (const Head head : checkpoint_.alignment_heads) {
      if (head.layer == index) aligned.push_back(head.index);
    }
    if (!aligned.empty()) alignments_.push_back(apply("Gather", {last_row(shares), integers(aligned)}));

    const Value attended = swap_axes(apply("MatMul", {shares, values}));
    return add_attended(states, apply("Reshape", {attended, integers({1, -1, width_})}), layer + ".encoder_attn");
  }

  const Checkpoint& checkpoint_;
  int width_;
  int heads_;
  Value last_index_;
  Value length_;
  Value log_weights_;
  std::vector<Value> alignments_;
};

Result<infer::Session> build_copier(infer::Device device) {
  infer::Graph graph;
  graph.output({"copy", infer::ElementType::float16, {infer::any_length}},
               graph.input({"original", infer::ElementType::float16, {infer::any_length}}));
  return infer::Session::build(std::move(graph), 1, {}, device);
}

}  // namespace

Embeddings::Embeddings(infer::Layers& weights, const std::string& name, int tokens, int width) : width_(width) {
  const auto quantise_table = [&] {
    constexpr float top = std::numeric_limits<std::int16_t>::max();
    const std::vector<float> table = weights.read(name, {tokens, width});
    std::vector<std::int16_t> levels(table.size());
    std::vector<float> steps(tokens);
    for (std::size_t token = 0; token < steps.size(); ++token) {
      const auto row = std::span(table).subspan(token * width, width);
      steps[token] = infer::peak_of(row) / top;
      infer::quantise(row, steps[token], &levels[token * width]);
    }
    return std::vector<infer::Tensor>{{{tokens, width}, std::move(levels)}, {{tokens}, std::move(steps)}};
  };
  tensors_ = weights.prepare(name + ".int16",
                             {{infer::ElementType::int16, {tokens, width}}, {infer::ElementType::float32, {tokens}}},
                             quantise_table);
  levels_ = tensors_[0].values<std::int16_t>();
  steps_ = tensors_[1].values();
}

void Embeddings::add_to(int token, float* state) const {
  for (int at = 0; at < width_; ++at) state[at] += steps_[token] * levels_[token * width_ + at];
}

float Embeddings::score(int token, const float* state) const {
  return steps_[token] * std::transform_reduce(state, state + width_, &levels_[token * width_], 0.0F);
}

Result<Decoder> Decoder::build(const Checkpoint& checkpoint, config::Precision precision, infer::Device device,
                               std::stop_token stop) {
  using Form = Blocks::Precision;
  const Dimensions& sizes = checkpoint.sizes;
  const Form form = precision == config::Precision::int8   ? Form::int8_blocks
                    : precision == config::Precision::half ? Form::half
                                                           : Form::exact;
  DecoderGraph graph(checkpoint, form, stop);
  std::vector<float> positions =
      graph.read(checkpoint.prefix + "decoder.embed_positions.weight", {sizes.max_tokens, sizes.width});
  const auto embeddings_of = [&](const std::string& name) {
    return std::make_shared<const Embeddings>(graph, name, sizes.vocabulary, sizes.width);
  };
  const std::string input_table = checkpoint.prefix + "decoder.embed_tokens.weight";
  const std::string output_table = checkpoint.output_weights.empty() ? input_table : checkpoint.output_weights;
  const auto inputs = embeddings_of(input_table);
  const auto outputs = output_table == input_table ? inputs : embeddings_of(output_table);

  const int text_tokens = checkpoint.controls.end + 1;
  const auto read_text_rows = [&] {
    std::vector<float> table = graph.read(output_table, {sizes.vocabulary, sizes.width});
    table.resize(std::size_t{1} * text_tokens * sizes.width);
    return table;
  };
  graph.describe({output_table, sizes.width, text_tokens, read_text_rows},
                 form == Form::int8_blocks ? Form::int4_blocks : form);
  auto session = std::move(graph).finish(1, device);
  if (!session) return std::unexpected(session.error());
  Decoder decoder(std::move(*session));
  decoder.sizes_ = sizes;
  decoder.text_tokens_ = text_tokens;
  decoder.alignment_heads_ = static_cast<int>(checkpoint.alignment_heads.size());
  decoder.scores_are_rough_ = form != Form::exact;
  decoder.position_embeddings_ = std::move(positions);
  decoder.input_embeddings_ = inputs;
  decoder.output_embeddings_ = outputs;
  if (form != Form::half) return decoder;
  return build_copier(device).transform([&](infer::Session copier) {
    decoder.copier_ = std::move(copier);
    return std::move(decoder);
  });
}

Result<std::unique_ptr<Decoder::Sequence>> Decoder::Sequence::make(const Decoder& decoder, const Encoding& encoding,
                                                                   int capacity) {
  const auto type = decoder.copier_ ? infer::ElementType::float16 : infer::ElementType::float32;
  return decoder.session_.allocate(2 * encoding.layers.size() * capacity * decoder.sizes_.width, type)
      .transform([&](infer::Buffer cache) {
        return std::make_unique<Sequence>(decoder, encoding, capacity, std::move(cache));
      });
}

Decoder::Sequence::Sequence(const Decoder& decoder, const Encoding& encoding, int capacity, infer::Buffer cache)
    : decoder_(decoder),
      encoding_(encoding),
      capacity_(capacity),
      cache_(std::move(cache)),
      state_(decoder.sizes_.width),
      logits_(decoder.text_tokens_),
      attention_(decoder.alignment_heads_ * encoding.layout.positions.size()) {
  const int width = decoder.sizes_.width;
  const int heads = decoder.sizes_.decoder.heads;
  const int positions = encoding.layout.size();
  // append() sets the first three.
  inputs_.assign(4, infer::Tensor::view({positions}, encoding.layout.log_weights.data()));
  std::size_t first = 0;
  for (const KeysAndValues& sound : encoding.layers) {
    for (int part = 0; part < 2; ++part, first += capacity * width) {
      outputs_.push_back(cache_.destination({1, heads, capacity, width / heads}, first));
      inputs_.push_back(cache_.view(outputs_.back().shape, first));
    }
    inputs_.push_back(sound.keys.view({heads, positions, width / heads}));
    inputs_.push_back(sound.values.view({heads, positions, width / heads}));
  }
  outputs_.push_back({{1, width}, state_.data()});
  outputs_.push_back({{1, decoder.text_tokens_}, logits_.data()});
  outputs_.push_back({{decoder.alignment_heads_, positions}, attention_.data()});
}

Result<> Decoder::Sequence::copy_from(const Sequence& other) {
  length_ = other.length_;
  if (decoder_.copier_) {
    return decoder_.copier_->run_into(std::array{other.cache_.view({cache_.size()})},
                                      std::array{cache_.destination({cache_.size()})});
  }
  const std::int64_t head_width = decoder_.sizes_.width / decoder_.sizes_.decoder.heads;
  for (std::int64_t head = 0; head < cache_.size(); head += capacity_ * head_width)
    std::copy_n(other.cache_.floats() + head, length_ * head_width, cache_.floats() + head);
  return {};
}

Result<> Decoder::Sequence::append(std::span<const int> tokens, std::stop_token stop) {
  const int width = decoder_.sizes_.width;
  const int count = static_cast<int>(tokens.size());
  if (length_ + count > capacity_) return fail(Fault::internal, "the decoder was given more than {} tokens", capacity_);
  const float* const positions = &decoder_.position_embeddings_[length_ * width];
  std::vector<float> states(positions, positions + count * width);
  for (int at = 0; at < count; ++at) decoder_.input_embeddings_->add_to(tokens[at], &states[at * width]);
  length_ += count;
  inputs_[0] = {{1, count, width}, std::move(states)};
  inputs_[1] = {{1}, std::vector{length_ - 1}};
  inputs_[2] = {{1}, std::vector{length_}};
  return decoder_.session_.run_into(inputs_, outputs_, stop).transform([&] {
    if (decoder_.scores_are_rough_) refine_logits();
  });
}

void Decoder::Sequence::refine_logits() {
  const float least = largest(logits_) - refined_range;
  std::vector<int> leaders;
  for (int token = 0; token < decoder_.text_tokens_; ++token) {
    if (logits_[token] > least) leaders.push_back(token);
  }
  if (leaders.size() > max_refined) {
    std::ranges::nth_element(leaders, leaders.begin() + max_refined, std::greater(),
                             [&](int token) { return logits_[token]; });
    leaders.resize(max_refined);
  }
  for (const int token : leaders) logits_[token] = logit(token);
}

float largest(std::span<const float> values) {
  // A branch that is hardly ever taken costs less than a chain of maxima.
  float best = -std::numeric_limits<float>::infinity();
  for (const float value : values) {
    if (value > best) [[unlikely]]
      best = value;
  }
  return best;
}

}  // namespace watchword::whisper
