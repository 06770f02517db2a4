#pragma once

#include "config/settings/speech.hpp"
#include "infer/device.hpp"
#include "speech/recognizer.hpp"

namespace watchword::whisper {

/// The folder for `name`: a folder's path, a folder among the user's models, a size such as "whisper-base", or a
/// Hugging Face repository, which is downloaded if it is not in the cache.
Result<std::filesystem::path> fetch(const infer::ModelStore& store, const std::string& name,
                                    const infer::ProgressCallback& progress = {}, std::stop_token stop = {});

/// About what load() takes.
Result<std::uint64_t> memory_needed(const std::filesystem::path& folder, config::Precision precision);

struct LoadOptions {
  config::Precision precision = config::Precision::int8;  ///< A GPU takes half, whatever this says.
  infer::Device device = infer::Device::cpu;
  int threads = 1;  ///< How many cores there are. A window uses more than one only while the others are idle.
  std::filesystem::path cache;  ///< A large model's prepared weights are kept under it, if it is given.
};

Result<std::shared_ptr<const speech::Recognizer>> load(const std::filesystem::path& folder, const LoadOptions& options,
                                                       std::stop_token stop = {});

}  // namespace watchword::whisper
