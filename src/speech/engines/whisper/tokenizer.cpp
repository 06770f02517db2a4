#include "speech/engines/whisper/tokenizer.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "base/text.hpp"

namespace watchword::whisper {
namespace {

constexpr std::size_t max_piece_bytes = 128;  // Merging takes the square of a piece's length.
constexpr std::size_t generous_token_bytes = 32;

/// A printable byte stands for itself, and the others take the characters from 256 on.
constexpr auto spelt_bytes = [] {
  std::array<char, 256 + 68> bytes{};
  int next = 256;
  for (int byte = 0; byte < 256; ++byte) {
    const bool printable = (byte > 32 && byte < 127) || (byte > 160 && byte != 173);
    bytes[printable ? byte : next++] = static_cast<char>(byte);
  }
  return bytes;
}();

enum class Kind { letter, digit, space, mark };

Kind kind_of(char32_t code) {
  if (code == ' ' || (code >= '\t' && code <= '\r')) return Kind::space;
  if (code >= '0' && code <= '9') return Kind::digit;
  return is_punctuation(code) ? Kind::mark : Kind::letter;
}

/// Tokens never span pieces: a contraction, or a run of one kind of character with the space before it.
std::size_t piece_length(std::string_view text) {
  for (const std::string_view ending : {"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"}) {
    if (text.starts_with(ending)) return ending.size();
  }
  std::size_t length = text.size() > 1 && text.front() == ' ' ? 1 : 0;
  const Kind kind = kind_of(first_character(text.substr(length)).code);
  while (length < std::min(text.size(), max_piece_bytes)) {
    const Character next = first_character(text.substr(length));
    if (kind_of(next.code) != kind) return kind == Kind::space && length > 1 ? length - 1 : length;
    length += next.length;
  }
  return length;
}

}  // namespace

Tokenizer::Tokenizer(std::span<const std::string> spellings) {
  bytes_.reserve(spellings.size());
  tokens_.reserve(spellings.size());
  for (std::string_view spelling : spellings) {
    std::string bytes;
    for (Character next; (next = first_character(spelling)).length > 0; spelling.remove_prefix(next.length)) {
      if (next.code < spelt_bytes.size()) bytes += spelt_bytes[next.code];
    }
    tokens_.emplace(bytes, static_cast<int>(bytes_.size()));
    bytes_.push_back(std::move(bytes));
  }
}

std::vector<int> Tokenizer::encode(std::string_view text, std::size_t limit) const {
  const std::string tail =
      whole_characters(text.substr(text.size() - std::min(text.size(), limit * generous_token_bytes)));
  std::vector<int> tokens;
  for (std::string_view rest = tail; !rest.empty();) {
    const std::size_t length = piece_length(rest);
    encode_piece(rest.substr(0, length), tokens);
    rest.remove_prefix(length);
  }
  if (tokens.size() > limit) tokens.erase(tokens.begin(), tokens.end() - static_cast<std::ptrdiff_t>(limit));
  return tokens;
}

// Whisper's tokens are numbered in the order of their merges, so the list of merges is not needed.
void Tokenizer::encode_piece(std::string_view piece, std::vector<int>& tokens) const {
  constexpr int unknown = std::numeric_limits<int>::max();
  const auto token_of = [&](const std::string& bytes) {
    const auto found = tokens_.find(bytes);
    return found == tokens_.end() ? unknown : found->second;
  };
  std::vector<std::string> parts;
  for (const char byte : piece) parts.emplace_back(1, byte);
  while (true) {
    std::pair<int, std::size_t> earliest{unknown, 0};
    for (std::size_t at = 1; at < parts.size(); ++at) {
      earliest = std::min(earliest, {token_of(parts[at - 1] + parts[at]), at});
    }
    const auto [token, at] = earliest;
    if (token == unknown) break;
    parts[at - 1] += parts[at];
    parts.erase(parts.begin() + static_cast<std::ptrdiff_t>(at));
  }
  for (const std::string& part : parts) {
    if (const int token = token_of(part); token != unknown) tokens.push_back(token);
  }
}

Character first_character(std::string_view text) {
  if (text.empty()) return {};
  const auto lead = static_cast<unsigned char>(text.front());
  const int length = std::countl_one(lead);
  if (length == 0) return {lead, 1};
  if (std::ssize(text) < length || !is_utf8(text.substr(0, length))) return {};
  char32_t code = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) code = code << 6U | (static_cast<unsigned char>(byte) & 0x3FU);
  return {code, length};
}

std::string whole_characters(std::string_view text) {
  std::string whole;
  while (!text.empty()) {
    const int length = first_character(text).length;
    whole += text.substr(0, length);
    text.remove_prefix(std::max(1, length));
  }
  return whole;
}

bool is_unspaced(char32_t code) {
  return (code >= 0xE00 && code <= 0xEFF) || (code >= 0x1000 && code <= 0x109F) || (code >= 0x1780 && code <= 0x17FF) ||
         (code >= 0x3040 && code <= 0x9FFF) || (code >= 0x20000 && code <= 0x3FFFF);
}

bool is_punctuation(char32_t code) {
  if (code < 128) return std::ispunct(static_cast<int>(code)) != 0;
  return (code >= U'‐' && code <= U'⁞') || (code >= U'〈' && code <= U'】') ||
         std::u32string_view(U"¡«·»¿،؛؟۔।、。・！（），．：；？").contains(code);
}

}  // namespace watchword::whisper
