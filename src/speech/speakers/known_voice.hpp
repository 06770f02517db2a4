#pragma once

#include "speech/service/voice.hpp"
#include "speech/speakers/diarizer.hpp"

namespace watchword::speech {

/// From the speech in the sample's first 30 s. Fails as invalid if there is under a second of it.
Result<KnownVoice> learn_voice(const VoiceSample& sample, const SpeakerModel& model, const VoiceModel& voice,
                               const std::stop_token& stop);

}  // namespace watchword::speech
