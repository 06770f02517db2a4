#pragma once

#include <span>
#include <stop_token>
#include <vector>

#include "speech/engines/whisper/decoder.hpp"

namespace watchword::whisper {

/// One try at the text of a window.
struct Hypothesis {
  enum class Ending { natural, out_of_room, loop };

  /// People say things twice too, but then the sound is long enough for it.
  bool is_repetitive() const {
    return ending == Ending::loop || (compression_ratio > 2.4F && (ending != Ending::natural || bytes_a_second > 20));
  }
  bool is_unlikely() const { return mean_log_probability < -1; }

  std::vector<int> tokens;  ///< Text only. Of a loop, one turn.
  std::vector<float> log_probabilities;
  /// For each token and for what follows the last: [alignment heads, positions from the first to be read].
  std::vector<std::vector<float>> attention;
  Ending ending = Ending::natural;
  float temperature = 0;
  float mean_log_probability = 0;
  float compression_ratio = 0;
  float bytes_a_second = 0;
};

struct Search {
  std::span<const int> opening;  ///< The tokens that the sequence still lacks.
  int beams = 1;                 ///< At a temperature of zero.
  bool continues = false;        ///< The opening ends with text, which may be all that there is.
  int max_tokens = 0;
  float temperature = 0;   ///< Above zero, tokens are drawn by chance, from a fixed seed.
  int first_position = 0;  ///< Of the sound that is still to be read.
  int sound_positions = 0;
  int encoded_positions = 0;
};

Result<Hypothesis> search(Decoder::Sequence& sequence, const Search& plan, const Controls& controls,
                          const Tokenizer& tokenizer, std::stop_token stop);

/// The part of a prediction's attention that a Hypothesis keeps.
std::vector<float> attention_to_sound(std::span<const float> attention, const Search& plan);

/// The log of the sum of the exponentials.
float log_total(std::span<const float> logits);

/// If `tokens` end by going round and round, how many of them are repeats. Otherwise zero.
std::size_t looping_tail(std::span<const int> tokens);

}  // namespace watchword::whisper
