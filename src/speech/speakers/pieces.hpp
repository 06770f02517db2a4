#pragma once

#include "speech/service/window.hpp"
#include "speech/speakers/clusters.hpp"

namespace watchword::speech {

/// Up to a few seconds of speech, which are taken to be one person's.
struct VoicePiece {
  Span span;
  std::optional<int> channel;
  std::optional<VoiceCluster> voice;  ///< Absent if it is too short to tell, or has none of the words.
};

/// Cuts a window's speech where the speaker is likeliest to change: in pauses, and after sentences.
Result<std::vector<VoicePiece>> voice_pieces(const SpeakerModel& model, const Window& window,
                                             std::span<const Segment> segments, const std::stop_token& stop);

}  // namespace watchword::speech
