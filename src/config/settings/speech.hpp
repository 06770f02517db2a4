#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "infer/device.hpp"

namespace watchword::config {

enum class Precision { int8, exact, half };

/// The limits of a cue. A Chinese or Japanese character counts as more than two.
struct Subtitles {
  int line_length = 42;
  int lines = 2;
  int characters_per_second = 20;
  Duration shortest = std::chrono::milliseconds(834);
  Duration longest = std::chrono::seconds(7);
  Duration gap = std::chrono::milliseconds(84);
};

struct Speech {
  bool enabled = true;
  std::string model = "openai/whisper-base";  ///< A Hugging Face name, or a folder.
  infer::Device device = infer::Device::cpu;
  Precision precision = Precision::int8;
  std::string language;  ///< For requests that name none. Empty to detect it.
  /// Lower than the detector's usual 0.5: a lost word costs more than a window with none.
  float voice_threshold = 0.3F;
  std::vector<std::string> keywords;
  Subtitles subtitles;
  std::vector<std::string> models{"openai/whisper-tiny", "openai/whisper-base", "openai/whisper-small"};
  std::uint64_t models_memory_bytes = 1'000'000'000;  ///< Of those that are loaded on demand.

  std::uint64_t max_upload_bytes = 4'000'000'000;
  Duration max_duration = std::chrono::hours(24);
  std::uint64_t max_spool_bytes = 16'000'000'000;  ///< Of all uploads together.
  int max_jobs = 256;                              ///< Files that are arriving, waiting or running.
  int max_streams = 64;
  Duration max_wait = std::chrono::seconds(60);  ///< Files are refused while more work than this waits.
  bool short_first = true;
  int niceness = 10;  ///< Of the workers.
};

}  // namespace watchword::config
