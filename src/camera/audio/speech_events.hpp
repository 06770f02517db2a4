#pragma once

#include "camera/audio/splicer.hpp"
#include "camera/audio/spotter.hpp"
#include "events/event.hpp"

namespace watchword::audio {

/// A `speech` event for each of the transcript's segments, and a `watchword` event for each hit, on the camera's
/// timeline.
std::vector<events::Event> events_of(const std::string& camera, const speech::Transcript& transcript,
                                     const SoundSplicer& splicer, Spotter& spotter,
                                     std::span<const std::string> watchwords);

}  // namespace watchword::audio
