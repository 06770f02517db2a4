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

  void describe(std::span<const float> output_weights, Precision output_precision) {
    Value states = input({.name = "states", .shape = {1, infer::any_length, width_}});
    last_index_ = input({"last_index", infer::ElementType::int32, {1}});
    length_ = input({"length", infer::ElementType::int32, {1}});
    log_weights_ = input({.name = "log_weights", .shape = {infer::any_length}});
    for (int index = 0; index < checkpoint_.sizes.decoder.layers && !failed(); ++index) {
      const std::string layer = formatted("{}decoder.layers.{}", checkpoint_.prefix, index);
      states = attend_to_text(states, layer);
      states = attend_to_sound(states, layer, index);
      states = add_feed_forward(states, layer, checkpoint_.sizes.decoder.hidden);
    }
    const Value state = norm(last_row(states), checkpoint_.prefix + "decoder.layer_norm");
    direct_output(state, {1, width_});
    direct_output(product(state, output_weights, "", width_, output_precision), {1, infer::any_length});
    direct_output(apply("Concat", alignments_, {{"axis", 0}}), {infer::any_length, infer::any_length});
  }

 private:
  Value last_row(const Value& value) { return apply("Gather", {value, constant({{}, Integers{-1}})}, {{"axis", 1}}); }

  Value attend_to_text(const Value& states, const std::string& layer) {
    const infer::Shape shape{1, heads_, infer::any_length, width_ / heads_};
    const Value keys = input({.name = layer + ".text_keys", .shape = shape});
    const Value values = input({.name = layer + ".text_values", .shape = shape});
    const Value packed = project(norm(states, layer + ".self_attn_layer_norm"), layer + ".self_attn", "qkv");
    // Of the fused attentions, only this one both takes several tokens and adds to its cache in place.
    const auto results =
        apply_many("com.microsoft.GroupQueryAttention", 3, {packed, "", "", keys, values, last_index_, length_},
                   {{"num_heads", heads_}, {"kv_num_heads", heads_}});
    direct_output(results[1], shape);
    direct_output(results[2], shape);
    return add_attended(states, results[0], layer + ".self_attn");
  }

  Value attend_to_sound(const Value& states, const std::string& layer, int index) {
    const int head_width = width_ / heads_;
    const Value keys = input({.name = layer + ".sound_keys", .shape = {heads_, infer::any_length, head_width}});
    const Value values = input({.name = layer + ".sound_values", .shape = {heads_, infer::any_length, head_width}});
    const auto swap_axes = [&](const Value& value) {
      return apply("Transpose", {value}, {{"perm", Integers{1, 0, 2}}});
    };

    Value queries = project(norm(states, layer + ".encoder_attn_layer_norm"), layer + ".encoder_attn", "q");
    queries = apply("Mul", {queries, constant({{}, std::vector{1 / std::sqrt(static_cast<float>(head_width))}})});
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

}  // namespace

Embeddings::Embeddings(std::span<const float> table, int width)
    : width_(width), levels_(table.size()), steps_(table.size() / width) {
  constexpr float top = std::numeric_limits<std::int16_t>::max();
  for (std::size_t token = 0; token < steps_.size(); ++token) {
    const std::span<const float> row = table.subspan(token * width, width);
    steps_[token] = infer::peak_of(row) / top;
    infer::quantise(row, steps_[token], &levels_[token * width]);
  }
}

void Embeddings::add_to(int token, float* state) const {
  for (int at = 0; at < width_; ++at) state[at] += steps_[token] * levels_[token * width_ + at];
}

float Embeddings::score(int token, const float* state) const {
  return steps_[token] * std::transform_reduce(state, state + width_, &levels_[token * width_], 0.0F);
}

Result<Decoder> Decoder::build(const Checkpoint& checkpoint, config::Precision precision, std::stop_token stop) {
  const Dimensions& sizes = checkpoint.sizes;
  const std::string name = checkpoint.prefix + "decoder";
  const bool exact = precision == config::Precision::exact;
  auto positions = checkpoint.weights.read(name + ".embed_positions.weight", {sizes.max_tokens, sizes.width});
  if (!positions) return std::unexpected(positions.error());

  auto table = checkpoint.weights.read(name + ".embed_tokens.weight", {sizes.vocabulary, sizes.width});
  if (!table) return std::unexpected(table.error());
  const auto inputs = std::make_shared<const Embeddings>(*table, sizes.width);
  auto outputs = inputs;
  if (!checkpoint.output_weights.empty()) {
    table = checkpoint.weights.read(checkpoint.output_weights, {sizes.vocabulary, sizes.width});
    if (!table) return std::unexpected(table.error());
    outputs = std::make_shared<const Embeddings>(*table, sizes.width);
  }

  const int text_tokens = checkpoint.controls.end + 1;
  DecoderGraph graph(checkpoint, exact ? Blocks::Precision::exact : Blocks::Precision::int8_blocks, stop);
  graph.describe(std::span(*table).first(text_tokens * sizes.width),
                 exact ? Blocks::Precision::exact : Blocks::Precision::int4_blocks);
  *table = std::vector<float>();
  return std::move(graph).finish(1).transform([&](infer::Session session) {
    Decoder decoder(std::move(session));
    decoder.sizes_ = sizes;
    decoder.text_tokens_ = text_tokens;
    decoder.alignment_heads_ = static_cast<int>(checkpoint.alignment_heads.size());
    decoder.scores_are_rough_ = !exact;
    decoder.position_embeddings_ = std::move(*positions);
    decoder.input_embeddings_ = inputs;
    decoder.output_embeddings_ = outputs;
    return decoder;
  });
}

Decoder::Sequence::Sequence(const Decoder& decoder, const Encoding& encoding, int capacity)
    : decoder_(decoder),
      encoding_(encoding),
      capacity_(capacity),
      cache_(2 * encoding.layers.size() * capacity * decoder.sizes_.width),
      state_(decoder.sizes_.width),
      logits_(decoder.text_tokens_),
      attention_(decoder.alignment_heads_ * encoding.layout.positions.size()) {
  const int width = decoder.sizes_.width;
  const int heads = decoder.sizes_.decoder.heads;
  const int positions = encoding.layout.size();
  // append() sets the first three.
  inputs_.assign(4, infer::Tensor::view({positions}, encoding.layout.log_weights.data()));
  float* cache = cache_.data();
  for (const KeysAndValues& sound : encoding.layers) {
    for (int part = 0; part < 2; ++part, cache += capacity * width) {
      outputs_.push_back({{1, heads, capacity, width / heads}, cache});
      inputs_.push_back(infer::Tensor::view(outputs_.back().shape, cache));
    }
    inputs_.push_back(infer::Tensor::view({heads, positions, width / heads}, sound.keys.get()));
    inputs_.push_back(infer::Tensor::view({heads, positions, width / heads}, sound.values.get()));
  }
  outputs_.push_back({{1, width}, state_.data()});
  outputs_.push_back({{1, decoder.text_tokens_}, logits_.data()});
  outputs_.push_back({{decoder.alignment_heads_, positions}, attention_.data()});
}

void Decoder::Sequence::copy_from(const Sequence& other) {
  const std::size_t head_width = decoder_.sizes_.width / decoder_.sizes_.decoder.heads;
  length_ = other.length_;
  for (std::size_t head = 0; head < cache_.size(); head += capacity_ * head_width)
    std::copy_n(&other.cache_[head], length_ * head_width, &cache_[head]);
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
