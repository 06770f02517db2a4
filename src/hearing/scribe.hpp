#pragma once

#include "hearing/spotter.hpp"
#include "hearing/tape.hpp"
#include "store/event.hpp"

namespace watchword::hearing {

/// A `speech` event for each of the transcript's segments, and a `watchword` event for each hit, on the camera's
/// timeline.
std::vector<store::Event> events_of(const std::string& camera, const speech::Transcript& transcript, const Tape& tape,
                                    Spotter& spotter, std::span<const std::string> watchwords);

}  // namespace watchword::hearing
