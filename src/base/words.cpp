#include "base/words.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>

namespace watchword {
namespace {

using CodePoint = utf8proc_int32_t;

std::vector<CodePoint> decomposed(std::string_view text) {
  const auto options =
      static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(std::to_address(text.begin()));
  std::vector<CodePoint> points(
      std::max<std::ptrdiff_t>(utf8proc_decompose(bytes, std::ssize(text), nullptr, 0, options), 0));
  if (!points.empty()) utf8proc_decompose(bytes, std::ssize(text), points.data(), std::ssize(points), options);
  return points;
}

/// Thai, Lao, Myanmar, Khmer, kana and Han.
bool is_unspaced(CodePoint point) {
  constexpr std::array<std::pair<CodePoint, CodePoint>, 7> ranges{{{0x0E00, 0x0EFF},
                                                                   {0x1000, 0x109F},
                                                                   {0x1780, 0x17FF},
                                                                   {0x3005, 0x30FF},
                                                                   {0x3400, 0x9FFF},
                                                                   {0xF900, 0xFAFF},
                                                                   {0x20000, 0x3FFFF}}};
  return std::ranges::any_of(ranges, [&](auto range) { return range.first <= point && point <= range.second; });
}

/// People leave these out when they type. The breve of the Cyrillic short i is part of the letter.
bool is_optional_mark(CodePoint point, CodePoint before) {
  const bool accent = 0x0300 <= point && point <= 0x036F && (point != 0x0306 || before != 0x0438);
  return accent || (0x0591 <= point && point <= 0x05C7) || (0x064B <= point && point <= 0x0655);
}

}  // namespace

std::vector<std::string> folded_words(std::string_view text) {
  std::vector<std::string> words;
  CodePoint before = 0;  // The last letter, or zero between words.
  for (const CodePoint point : decomposed(text)) {
    const char kind = utf8proc_category_string(point)[0];
    if (kind == 'L' || kind == 'N') {
      if (before == 0 || is_unspaced(point) || is_unspaced(before)) words.emplace_back();
      before = point;
    } else if (kind != 'M') {
      before = 0;
    }
    if (before == 0 || (kind == 'M' && is_optional_mark(point, before))) continue;
    std::array<utf8proc_uint8_t, 4> bytes{};
    words.back().append(bytes.begin(), bytes.begin() + utf8proc_encode_char(point, bytes.data()));
  }
  return words;
}

std::string with_plain_spaces(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    CodePoint point = 0;
    const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(std::to_address(text.begin()));
    const auto length = std::max<utf8proc_ssize_t>(utf8proc_iterate(bytes, std::ssize(text), &point), 1);
    const bool invisible = point == 0x200B || point == 0x200E || point == 0x200F || point == 0x2060 || point == 0xFEFF;
    if (!invisible)
      plain += point > 0 && utf8proc_category(point) == UTF8PROC_CATEGORY_ZS ? " " : text.substr(0, length);
    text.remove_prefix(length);
  }
  return plain;
}

std::string_view first_characters(std::string_view text, std::size_t count) {
  const auto end = std::ranges::find_if(text, [&](char byte) { return (byte & 0xC0) != 0x80 && count-- == 0; });
  return {text.begin(), end};
}

std::u32string code_points(std::string_view text) {
  std::u32string points;
  for (CodePoint point = 0; !text.empty(); points.push_back(static_cast<char32_t>(point))) {
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(std::to_address(text.begin())),
                                         std::ssize(text), &point);
    if (length <= 0) break;
    text.remove_prefix(length);
  }
  return points;
}

std::optional<std::size_t> Phrase::find_in(std::span<const std::string> text) const {
  const auto found = std::ranges::search(text, words, [this](const std::string& said, const std::string& wanted) {
    return open_ended && &wanted == &words.back() ? said.starts_with(wanted) : said == wanted;
  });
  return found.empty() ? std::nullopt : std::optional<std::size_t>(found.begin() - text.begin());
}

}  // namespace watchword
