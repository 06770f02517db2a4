#pragma once

#include "camera/audio/splicer.hpp"
#include "camera/audio/spotter.hpp"
#include "events/event.hpp"

namespace watchword::audio {

/// One for each segment, on the camera's timeline.
std::vector<events::Event> speech_events(const std::string& camera, std::span<const speech::Segment> segments,
                                         const SoundSplicer& splicer);

/// One for each hit that ends among these words.
std::vector<events::Event> watchword_events(const std::string& camera, std::span<const speech::Segment> segments,
                                            const SoundSplicer& splicer, Spotter& spotter,
                                            std::span<const std::string> watchwords);

}  // namespace watchword::audio
