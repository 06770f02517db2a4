#pragma once

#include <cstdint>
#include <string>

#include "base/time.hpp"
#include "infer/device.hpp"

namespace watchword::config {

enum class Precision { int8, exact };

struct Speech {
  bool enabled = true;
  std::string model = "openai/whisper-base";  ///< A Hugging Face name, or a folder.
  infer::Device device = infer::Device::cpu;
  Precision precision = Precision::int8;
  std::string language;  ///< For requests that name none. Empty to detect it.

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
