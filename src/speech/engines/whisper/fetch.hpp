#pragma once

#include "speech/engines/whisper/load.hpp"

namespace watchword::whisper {

/// The folder that fetch() would give without a download, or an empty path.
std::filesystem::path find(const infer::ModelStore& store, const std::string& name);

/// True for a Whisper in the registry, and for what can only be a Hugging Face repository.
bool is_speech_model(const std::string& name);

}  // namespace watchword::whisper
