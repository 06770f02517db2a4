#pragma once

#include "speech/engines/whisper/blocks.hpp"

namespace watchword::whisper {

/// All of the encoder's layers as one float16 graph, so that nothing leaves a GPU between them. It takes float32 states
/// and log weights. It gives the float32 states, and then float16 keys and values for each of the decoder's layers.
Result<infer::Session> build_half_encoder(const Checkpoint& checkpoint, infer::Device device, std::stop_token stop);

}  // namespace watchword::whisper
