#pragma once

#include <map>

#include "speech/service/file_windows.hpp"
#include "speech/service/passage.hpp"
#include "speech/speakers/diarizer.hpp"

namespace watchword::speech {

/// What one step of a file's job found.
struct FilePart {
  FileWindows::Progress progress;
  std::shared_ptr<const Window> window;  ///< Null where there was no speech.
  Passage passage;
  std::vector<VoicePiece> voices;
};

/// Makes one transcript of a file's parts, which come in any order. The result does not depend on that order: a part
/// that was decoded in a language for which there turns out to be no evidence is given back. One caller at a time.
class Assembler {
 public:
  /// The first language is settled by at most this many parts.
  static constexpr int most_parts_for_language = 8;

  struct Redo {
    int index = 0;
    FilePart part;
    std::string language;
  };

  /// `language` is the request's.
  explicit Assembler(const std::string& language) : language_(language), fixed_(!language.empty()) {}

  /// Of the speech so far. Empty until there is enough of it.
  const std::string& language() const { return language_; }

  /// How many parts it has finished with.
  int done() const { return done_; }

  void add(int index, FilePart part) { waiting_.emplace(index, std::move(part)); }

  /// Takes in the next part, and gives the segments that no later one can precede. Empty if it must wait.
  std::optional<std::span<const Segment>> advance();

  /// A part to be decoded again in that language, and added again.
  bool has_redo() const { return redo_.has_value(); }
  Redo take_redo() { return *std::exchange(redo_, std::nullopt); }

  Diarizer& diarizer() { return diarizer_; }
  Duration reached() const { return transcript_.duration; }

  Transcript finish();

 private:
  bool settle_language();
  std::span<const Segment> release(Duration until);

  std::string language_;
  const bool fixed_;
  int done_ = 0;
  std::map<int, FilePart> waiting_;
  std::optional<Redo> redo_;
  std::multimap<Duration, Segment> held_;  ///< By the start of their sentences, so that two channels' stay whole.
  Diarizer diarizer_;
  Transcript transcript_;
};

}  // namespace watchword::speech
