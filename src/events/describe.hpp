#pragma once

#include "base/json_object.hpp"
#include "events/event.hpp"

/// Events and tracks as the API, the alerts and the command line show them.
namespace watchword::events {

void describe_event(JsonObject& out, const Event& event);
void describe_track_view(JsonObject& out, const TrackView& track);

/// A finished track, from the event that ended it.
void describe_track(JsonObject& out, const Event& end);

/// One line for a notification.
std::string summarise(const Event& event);

}  // namespace watchword::events
