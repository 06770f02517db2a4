#pragma once

#include <optional>
#include <span>
#include <stop_token>
#include <vector>

#include "config/settings/speech.hpp"
#include "infer/session.hpp"
#include "speech/engines/whisper/checkpoint.hpp"
#include "speech/engines/whisper/cores.hpp"
#include "speech/engines/whisper/features.hpp"

namespace watchword::whisper {

/// Which of the window's 1500 positions are computed. Those of the sound always are, and come first.
struct Layout {
  static Layout full();
  /// After the sound and a margin, each position stands for a run of the padding.
  static Layout thinned(int sound_positions);

  int size() const { return static_cast<int>(positions.size()); }

  int dense = 0;  ///< How many come before the first gap.
  std::vector<int> positions;
  std::vector<float> log_weights;  ///< Of how many positions each stands for. Attention adds it to their scores.
};

/// What an attention looks at: each is [heads, positions, head width].
struct KeysAndValues {
  infer::Buffer keys;
  infer::Buffer values;
};

struct Encoding {
  Layout layout;
  std::vector<float> states;          ///< [positions, width].
  std::vector<KeysAndValues> layers;  ///< For each of the decoder's layers.
};

/// Runs each layer on blocks of positions. The blocks do not depend on the number of threads, so nor does the result.
class Encoder {
 public:
  static Result<Encoder> build(const Checkpoint& checkpoint, config::Precision precision, infer::Device device,
                               int threads, std::stop_token stop);

  Result<Encoding> encode(std::span<const float> samples, Layout layout, Cores& cores, std::stop_token stop) const;

 private:
  Encoder(const Dimensions& sizes, infer::Session stem)
      : sizes_(sizes), spectrogram_(sizes.mel_bins), stem_(std::move(stem)) {}

  Result<std::vector<float>> embed(std::span<const float> samples, const Layout& layout, std::stop_token stop) const;
  Result<Encoding> encode_in_half(const std::vector<float>& states, Layout layout, std::stop_token stop) const;

  Dimensions sizes_;
  MelSpectrogram spectrogram_;
  infer::Session stem_;
  std::vector<float> position_embeddings_;
  std::vector<infer::Session> projections_;  ///< For each layer: states to queries, keys and values.
  std::vector<infer::Session> layers_;       ///< The rest of each layer.
  std::vector<infer::Session> handovers_;    ///< For each of the decoder's layers: states to its keys and values.
  std::optional<infer::Session> half_;       ///< In half precision, this does the work of those three.
};

}  // namespace watchword::whisper
