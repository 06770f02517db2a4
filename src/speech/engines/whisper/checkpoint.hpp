#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "infer/prepared_weights.hpp"
#include "infer/safetensors.hpp"
#include "speech/engines/whisper/tokenizer.hpp"

namespace watchword::whisper {

inline constexpr std::size_t max_json_bytes = 32'000'000;

struct Dimensions {
  struct Stack {
    int layers = 0;
    int heads = 0;
    int hidden = 0;  ///< The width inside a feed-forward block.
  };

  int mel_bins = 0;
  int width = 0;
  Stack encoder;
  Stack decoder;
  int vocabulary = 0;
  int max_tokens = 0;  ///< Of a prompt and its answer together.
};

struct Head {
  int layer = 0;
  int index = 0;

  auto operator<=>(const Head&) const = default;
};

struct LanguageToken {
  std::string code;
  int token = 0;
};

/// The tokens that steer decoding. All text tokens are below `end`.
struct Controls {
  int end = 0;
  int start = 0;
  int previous = 0;
  int translate = 0;
  int transcribe = 0;
  int no_speech = 0;
  int no_timestamps = 0;
  std::vector<LanguageToken> languages;  ///< Empty for a model of English alone.
  std::vector<int> suppressed;
  std::vector<int> suppressed_first;
};

/// A Hugging Face folder, read and checked, but for the weights' own shapes.
struct Checkpoint {
  Dimensions sizes;
  Controls controls;
  Tokenizer tokenizer;
  std::vector<Head> alignment_heads;  ///< The decoder's heads that follow the sound, in order. Never empty.
  infer::Safetensors weights;
  std::string prefix;          ///< Of the tensors' names.
  std::string output_weights;  ///< The tensor that scores tokens, if it is not the one that embeds them.
  infer::PreparedWeights prepared;
};

/// From config.json alone. Fails for a model that is not a Whisper.
Result<Dimensions> read_dimensions(const std::filesystem::path& folder);

Result<Checkpoint> read_checkpoint(const std::filesystem::path& folder);

}  // namespace watchword::whisper
