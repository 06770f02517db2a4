#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// Words as search and watchwords compare them. Stored indexes hold this form, so a change to it needs a migration.
namespace watchword {

/// The words of `text` without case, accents or punctuation. In scripts that have no spaces, each character is a word.
/// Text that is not UTF-8 has none.
std::vector<std::string> folded_words(std::string_view text);

/// Makes each of Unicode's spaces a plain one, and leaves out the invisible marks that pasted text brings.
std::string with_plain_spaces(std::string_view text);

/// The first `count` characters of UTF-8 text.
std::string_view first_characters(std::string_view text, std::size_t count);

/// Up to the first byte that is not UTF-8.
std::u32string code_points(std::string_view text);

/// Folded words that follow one another.
struct Phrase {
  std::vector<std::string> words;
  bool open_ended = false;  ///< The last word may go on, as "gate" does in "gates".

  /// Where it first begins in `text`, which is folded too.
  std::optional<std::size_t> find_in(std::span<const std::string> text) const;
};

}  // namespace watchword
