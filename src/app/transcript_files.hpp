#pragma once

#include <filesystem>

#include "app/commands.hpp"
#include "config/settings/speech.hpp"

/// What `transcribe` reads, and where and how it writes.
namespace watchword::app {

struct Recording {
  std::string input;  ///< A path, a URL or "-".
  /// For each format, the file to write. Empty to print.
  std::vector<std::pair<std::string, std::filesystem::path>> outputs;
};

/// Walks the folders among the inputs, and leaves out what has its transcripts already.
Result<std::vector<Recording>> plan_recordings(const Options& options);

/// Each file appears whole or not at all.
Result<> write_transcript(const Options& options, const config::Subtitles& limits, const Recording& recording,
                          const speech::Transcript& transcript);

Result<> print_now(std::string_view text);

}  // namespace watchword::app
