#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <stop_token>
#include <vector>

#include "infer/layers.hpp"
#include "speech/engines/whisper/encoder.hpp"

namespace watchword::whisper {

/// A row of numbers for each token, kept as 16-bit multiples of the row's own step.
class Embeddings {
 public:
  /// `name` is that of a tensor of [tokens, width].
  Embeddings(infer::Layers& weights, const std::string& name, int tokens, int width);

  void add_to(int token, float* state) const;
  float score(int token, const float* state) const;

 private:
  int width_;
  std::vector<infer::Tensor> tensors_;
  std::span<const std::int16_t> levels_;
  std::span<const float> steps_;
};

/// Predicts the next token. It is constant; a Sequence holds all that changes.
class Decoder {
 public:
  class Sequence;

  static Result<Decoder> build(const Checkpoint& checkpoint, config::Precision precision, infer::Device device,
                               std::stop_token stop);

 private:
  explicit Decoder(infer::Session session) : session_(std::move(session)) {}

  infer::Session session_;
  std::optional<infer::Session> copier_;  ///< In half precision, a cache lies where only a model can copy it.
  Dimensions sizes_;
  int text_tokens_ = 0;  ///< With the one that ends the text.
  int alignment_heads_ = 0;
  bool scores_are_rough_ = false;
  std::vector<float> position_embeddings_;
  std::shared_ptr<const Embeddings> input_embeddings_;
  std::shared_ptr<const Embeddings> output_embeddings_;
};

/// The tokens so far for one window, as a cache of keys and values that grows in place. For one thread.
class Decoder::Sequence {
 public:
  static Result<std::unique_ptr<Sequence>> make(const Decoder& decoder, const Encoding& encoding, int capacity);
  Sequence(const Decoder& decoder, const Encoding& encoding, int capacity, infer::Buffer cache);

  /// For the same window.
  Result<std::unique_ptr<Sequence>> make_empty() const { return make(decoder_, encoding_, capacity_); }
  /// Takes the tokens of one that make_empty() has made, or was made by, but not its prediction.
  Result<> copy_from(const Sequence& other);

  int length() const { return length_; }
  /// Forgets the tokens after the first `length`.
  void rewind(int length) { length_ = length; }

  /// Takes any number of tokens in one pass, and predicts what follows the last.
  Result<> append(std::span<const int> tokens, std::stop_token stop);

  /// The logits of the text tokens and of the end, which the caller may change.
  std::span<float> logits() { return logits_; }
  /// The logit of any token.
  float logit(int token) const { return decoder_.output_embeddings_->score(token, state_.data()); }
  /// [alignment heads, the encoding's positions]: where the prediction looked.
  std::span<const float> attention() const { return attention_; }

 private:
  void refine_logits();

  const Decoder& decoder_;
  const Encoding& encoding_;
  int capacity_;
  int length_ = 0;
  infer::Buffer cache_;
  std::vector<float> state_;
  std::vector<float> logits_;
  std::vector<float> attention_;
  std::vector<infer::Tensor> inputs_;
  std::vector<infer::Destination> outputs_;
};

/// The largest of values that may hold NaN, which is passed over.
float largest(std::span<const float> values);

}  // namespace watchword::whisper
