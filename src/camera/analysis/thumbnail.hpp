#pragma once

#include <optional>
#include <span>
#include <string>

#include "base/geometry.hpp"
#include "events/event.hpp"
#include "media/frame.hpp"

namespace watchword::camera {

/// A small JPEG of what is round the box, or with none, of the whole frame. A comment in it says where it was cut, so
/// that a mask which is drawn later can be painted on it.
std::string make_thumbnail(const media::Frame& frame, const std::optional<Box>& box = {});

/// The whole frame, large enough for a card or a phone's notification. With no track, it ranks below all that have one.
std::shared_ptr<const events::Portrait> make_portrait(const media::Frame& frame, UtcTime time,
                                                      const std::optional<events::TrackView>& track = {});

/// The event's stored thumbnail, black where the masks fall. Empty if that cannot be told: then it must not be shown.
std::optional<std::string> mask_thumbnail(std::string jpeg, const events::Event& event, std::span<const Polygon> masks);

}  // namespace watchword::camera
