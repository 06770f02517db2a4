#pragma once

#include <span>

#include "media/frame.hpp"
#include "vision/event.hpp"
#include "vision/settings.hpp"

namespace watchword::vision {

/// Draws the zones, the lines and the tracks. An unconfirmed track gets a thin grey box and no caption.
void draw_overlay(media::Image& image, const Settings& settings, std::span<const TrackView> tracks);

}  // namespace watchword::vision
