#pragma once

#include "base/json_object.hpp"
#include "events/visit.hpp"

/// Events, tracks and visits as the API, the alerts and the command line show them.
namespace watchword::events {

void describe_event(JsonObject& out, const Event& event);
void describe_track_view(JsonObject& out, const TrackView& track);

/// A finished track, from the event that ended it.
void describe_track(JsonObject& out, const Event& end);

void describe_visit(JsonObject& out, const Visit& visit);

/// One line for a notification.
std::string summarise(const Event& event);
/// Who came, without the camera, the time or the words: "people and a dog in porch".
std::string summarise(const Visit& visit);

}  // namespace watchword::events
