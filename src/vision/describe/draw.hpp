#pragma once

#include <span>

#include "config/settings/vision.hpp"
#include "events/event.hpp"
#include "media/frame.hpp"

namespace watchword::vision {

/// Draws the zones, the lines and the tracks. An unconfirmed track gets a thin grey box and no caption.
void draw_overlay(media::Image& image, const config::Vision& settings, std::span<const events::TrackView> tracks);

}  // namespace watchword::vision
