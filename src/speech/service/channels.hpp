#pragma once

#include <span>

namespace watchword::speech {

/// Whether two channels hold different sound, as in a recorded call, and not one sound from two microphones or
/// speakers. `interleaved` is some seconds of them. Where those do not tell, the answer is `before`.
bool channels_differ(std::span<const float> interleaved, bool before);

}  // namespace watchword::speech
