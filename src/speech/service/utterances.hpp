#pragma once

#include "media/mono_converter.hpp"
#include "speech/service/splitter.hpp"

namespace watchword::speech {

/// A stream's utterances, from its bytes. One caller at a time.
class Utterances {
 public:
  Utterances(const VoiceModel& voice, media::PcmFormat format, float voice_threshold)
      : format_(format), splitter_(voice, Splitter::Pace::live, voice_threshold) {}

  /// Only once wants_more().
  void give(std::string bytes, bool last) {
    bytes_ = std::move(bytes);
    used_ = 0;
    last_ = last;
  }

  /// Empty when the bytes run out, and after ten seconds of them, so that a large piece is heard in turns.
  Result<std::optional<Window>> next() {
    wants_more_ = false;
    for (int seconds = 0;; ++seconds) {
      auto window = splitter_.next();
      if (!window || *window || splitter_.ended() || seconds == 10) return window;
      wants_more_ = used_ == bytes_.size() && !last_;
      if (wants_more_) return std::nullopt;
      if (auto converted = convert_second(); !converted) return std::unexpected(converted.error());
    }
  }

  bool wants_more() const { return wants_more_; }
  const Splitter& splitter() const { return splitter_; }

 private:
  Result<> convert_second() {
    const std::string_view piece = std::string_view(bytes_).substr(used_, media::bytes_per_second(format_));
    used_ += piece.size();
    std::vector<float> samples;
    return converter_.add(piece, format_, samples).transform([&] {
      if (piece.empty()) converter_.flush(samples);
      splitter_.add(samples);
      if (piece.empty()) splitter_.end();
    });
  }

  media::PcmFormat format_;
  media::MonoConverter converter_;
  Splitter splitter_;
  std::string bytes_;
  std::size_t used_ = 0;
  bool last_ = false;
  bool wants_more_ = true;
};

}  // namespace watchword::speech
