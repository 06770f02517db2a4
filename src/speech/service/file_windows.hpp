#pragma once

#include <deque>
#include <variant>

#include "infer/file_handle.hpp"
#include "media/audio_reader.hpp"
#include "speech/service/splitter.hpp"

namespace watchword::speech {

/// A path, or an upload's open file.
using FileInput = std::variant<std::filesystem::path, infer::FileHandle>;

/// A file's windows, decoded as they are needed. Channels that differ each get their own. One caller at a time.
class FileWindows {
 public:
  struct Progress {
    Duration reached{};
    Duration next_start{};  ///< No later window starts before this.
    bool finished = false;
    std::vector<std::string> warnings;  ///< Once it is finished.
  };

  static Result<std::unique_ptr<FileWindows>> open(FileInput input, const Request& request, Duration limit,
                                                   const std::stop_token& stop);

  FileWindows(infer::FileHandle file, media::AudioReader reader, Duration limit, float voice_threshold)
      : file_(std::move(file)), reader_(std::move(reader)), limit_(limit), voice_threshold_(voice_threshold) {}

  std::optional<Duration> length() const { return reader_.likely_length(); }

  /// Empty at the end, and after a minute with no speech, so that silence too is read in turns.
  Result<std::optional<Window>> next(const VoiceModel& voice);

  Progress progress() const;

 private:
  Result<> read_on();

  infer::FileHandle file_;
  media::AudioReader reader_;
  Duration limit_;
  float voice_threshold_;
  std::deque<Splitter> splitters_;  ///< The first gets the mix while the channels are alike, and the second silence.
  bool apart_ = false;
  Duration apart_until_{-1};
};

}  // namespace watchword::speech
