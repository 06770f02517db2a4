#pragma once

#include "speech/engines/whisper/search.hpp"
#include "speech/engines/whisper/vocabulary.hpp"

namespace watchword::whisper {

/// Puts a term in place of the words that sound like it, wherever the model finds that nearly as likely. All other
/// words stay as they are. `sequence` is as it was before the search for `text`.
Result<> respell(Hypothesis& text, const Vocabulary& vocabulary, Decoder::Sequence& sequence, const Search& plan,
                 const Controls& controls, const std::stop_token& stop);

}  // namespace watchword::whisper
