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

/// The encoder runs on `device`, and the decoder on the CPU.
/// `threads` is how many cores there are. A window uses more than one only while the others are idle.
Result<std::shared_ptr<const speech::Recognizer>> load(const std::filesystem::path& folder, config::Precision precision,
                                                       infer::Device device, int threads, std::stop_token stop = {});

}  // namespace watchword::whisper
