#include "vision/rules.hpp"

#include <algorithm>

namespace watchword::vision {
namespace {

constexpr Duration max_held_age = std::chrono::seconds(10);

/// A box's foot wobbles in proportion to the box.
float boundary_margin(const Box& box) { return std::clamp(0.15F * box.scale(), 0.004F, 0.03F); }

std::string zone_event_type(ZoneWatch::Change change) {
  if (change == ZoneWatch::Change::enter) return "zone.enter";
  return change == ZoneWatch::Change::dwell ? "zone.dwell" : "zone.exit";
}

}  // namespace

void Rules::Record::watch(const Settings& settings, const Footing& footing) {
  std::erase_if(zones, [&](const auto& entry) {
    if (std::ranges::contains(settings.zones, entry.first, &Zone::name)) return false;
    if (entry.second.inside()) held.push_back({.type = "zone.exit", .time = footing.time, .zone = entry.first});
    return true;
  });
  for (const Zone& zone : settings.zones) {
    if (const auto change = zones[zone.name].update(zone, footing)) {
      held.push_back({.type = zone_event_type(*change), .time = footing.time, .zone = zone.name});
    }
  }

  // A line that is redrawn starts afresh: moving it over a track is no crossing.
  std::erase_if(lines, [&](const auto& entry) { return !std::ranges::contains(settings.lines, entry.second.first); });
  for (const Line& line : settings.lines) {
    LineWatch& side = lines.try_emplace(line.name, line, LineWatch()).first->second.second;
    if (const auto crossing = side.update(line, footing)) {
      held.push_back({.type = "line.cross",
                      .time = footing.time,
                      .line = line.name,
                      .direction = crossing == LineWatch::Crossing::left_to_right ? "left_to_right" : "right_to_left"});
    }
  }
}

/// A visit to a zone is forgotten only as a whole, so an exit never comes without its entry.
void Rules::Record::forget_stale(MediaTime time) {
  std::map<std::string, MediaTime> last_stale_exit;
  const auto stale = [&](const Event& event) { return time - event.time > max_held_age; };
  for (const Event& event : held) {
    if (event.type == "zone.exit" && stale(event)) last_stale_exit[event.zone] = event.time;
  }
  std::erase_if(held, [&](const Event& event) {
    if (event.type == "line.cross") return stale(event);
    const auto exit = last_stale_exit.find(event.zone);
    return exit != last_stale_exit.end() && event.time <= exit->second;
  });
}

void Rules::Record::release(std::vector<Event>& events, MediaTime time) {
  if (!std::exchange(started, true)) events.push_back({"object.start", time, view});
  for (Event& event : held) {
    event.time = time;
    event.track = view;
    events.push_back(std::move(event));
  }
  held.clear();
}

std::vector<Event> Rules::update(const Settings& settings, std::span<const TrackReport> tracks, MediaTime time) {
  std::vector<Event> events;
  std::erase_if(records_, [&](const auto& entry) {
    const auto& [id, record] = entry;
    if (std::ranges::contains(tracks, id, [](const TrackReport& track) { return track.view.id; })) return false;
    if (!record.started) return true;
    for (const auto& [name, zone] : record.zones) {
      if (zone.inside()) events.push_back({"zone.exit", time, record.view, name});
    }
    events.push_back({"object.end", time, record.view});
    return true;
  });

  for (const TrackReport& track : tracks) {
    if (!track.visible) continue;
    const auto [entry, is_new] = records_.try_emplace(track.view.id);
    Record& record = entry->second;
    record.view = track.view;
    const float margin = boundary_margin(track.view.box);
    if (is_new) record.watch(settings, {track.origin, margin, time});
    // A box that only coasts is a guess, and a guess crosses nothing.
    if (track.seen) record.watch(settings, {track.view.box.foot(), margin, time});
    if (track.view.confirmed) {
      record.release(events, time);
    } else {
      record.forget_stale(time);
    }
  }
  return events;
}

}  // namespace watchword::vision
