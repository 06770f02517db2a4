#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace watchword::whisper {

/// Byte-pair encoding of plain text. It knows no control tokens, so text that looks like one stays text.
class Tokenizer {
 public:
  /// Each text token as a Hugging Face vocabulary spells it, with a printable character for each byte.
  explicit Tokenizer(std::span<const std::string> spellings);

  /// At most `limit` tokens: the last ones.
  std::vector<int> encode(std::string_view text, std::size_t limit) const;

  /// May be only part of a character.
  const std::string& bytes(int token) const { return bytes_[token]; }

 private:
  void encode_piece(std::string_view piece, std::vector<int>& tokens) const;

  std::vector<std::string> bytes_;
  std::unordered_map<std::string, int> tokens_;
};

struct Character {
  char32_t code = 0;
  int length = 0;  ///< In bytes. Zero if the text does not start with a whole, valid character.
};

Character first_character(std::string_view text);

/// Without the bytes that are not part of a valid character.
std::string whole_characters(std::string_view text);

/// ASCII's, and the common marks of other scripts.
bool is_punctuation(char32_t code);

/// Thai, Lao, Burmese, Khmer, kana and Chinese characters, which have no spaces between their words.
bool is_unspaced(char32_t code);

}  // namespace watchword::whisper
