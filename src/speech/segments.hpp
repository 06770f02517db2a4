#pragma once

#include <span>

#include "speech/transcript.hpp"

/// Cutting and joining segments at their words.
namespace watchword::speech {

/// The segment with these words in place of its own. There must be some.
Segment with_words(const Segment& segment, std::span<const Word> words);

std::vector<Word> words_of(std::span<const Segment> segments);

/// Takes out the first `count` words, and gives them.
std::vector<Segment> take_words(std::vector<Segment>& segments, std::size_t count);

/// The same for the words whose middles lie before `time`.
std::vector<Segment> take_before(std::vector<Segment>& segments, Duration time);

/// If `continues`, the first of `more` becomes part of the last of `segments`, unless a sentence or a turn ends there.
void append_segments(std::vector<Segment>& segments, std::vector<Segment> more, bool continues = false);

/// Without regard to case and punctuation.
bool is_same_word(const Word& first, const Word& second);

bool ends_sentence(std::string_view text);

}  // namespace watchword::speech
