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
  constexpr std::size_t most_remembered = 12;
  if (!std::exchange(started, true)) held.insert(held.begin(), {"object.start"});
  for (Event& event : held) {
    if (raised.size() == most_remembered) raised.erase(raised.begin());
    raised.push_back({event.type, event.zone + event.line});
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

void Rules::annotate(TrackInsight& track, const Settings& settings, MediaTime now) const {
  const auto found = records_.find(track.view.id);
  if (found == records_.end()) return;
  const Record& record = found->second;
  track.raised = record.raised;
  for (const Event& event : record.held) {
    track.notes.push_back(
        formatted("{} \"{}\" is held back until the track is confirmed.", event.type, event.zone + event.line));
  }
  for (const Zone& zone : settings.zones) {
    const auto watch = record.zones.find(zone.name);
    if (watch == record.zones.end()) continue;
    if (const auto left = watch->second.dwell_left(zone, now)) {
      track.notes.push_back(formatted("It must stay in \"{}\" for {:.0f} s more to raise zone.dwell.", zone.name,
                                      std::ceil(to_seconds(*left))));
    } else if (!watch->second.inside() && contains(zone.polygon, track.view.box.centre())) {
      track.notes.push_back(
          formatted("Its box reaches into \"{}\", but a zone goes by the middle of the bottom edge.", zone.name));
    }
  }
  for (const auto& [name, line] : record.lines) {
    if (line.second.went_around()) track.notes.push_back(formatted("It went around the end of \"{}\".", name));
  }
}

}  // namespace watchword::vision
