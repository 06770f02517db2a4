#include "vision/rules/rules.hpp"

#include <algorithm>
#include <ranges>

#include "vision/rules/filters.hpp"

namespace watchword::vision {
namespace {

/// A box's foot wobbles in proportion to the box.
float boundary_margin(const Box& box) { return std::clamp(0.15F * box.scale(), 0.004F, 0.03F); }

events::Type zone_event_type(ZoneWatch::Change change) {
  if (change == ZoneWatch::Change::enter) return events::Type::zone_enter;
  return change == ZoneWatch::Change::dwell ? events::Type::zone_dwell : events::Type::zone_exit;
}

/// Square to the line, so that it is the same for every crossing in one direction.
std::string heading_of(const config::Line& line, bool left_to_right, media::Size picture) {
  const Point along = (line.to - line.from) * (left_to_right ? 1.0F : -1.0F);
  const Point across{along.y * static_cast<float>(picture.height), -along.x * static_cast<float>(picture.width)};
  if (std::abs(across.y) > std::abs(across.x)) return across.y > 0 ? "down" : "up";
  return across.x > 0 ? "right" : "left";
}

}  // namespace

void Rules::Record::hold(events::Event event, const Box& box) {
  event.track = events::TrackView{.box = box};
  held.push_back(std::move(event));
}

/// A zone is the same one if it keeps its shape, or else its name.
void Rules::Record::follow_zones(const std::vector<config::Zone>& now, MediaTime time) {
  if (std::ranges::equal(zones, now, {}, &WatchedZone::zone)) return;
  std::vector<std::optional<WatchedZone>> kept(now.size());
  const auto carry_over = [&](const auto& same) {
    for (auto [zone, watched] : std::views::zip(now, kept)) {
      const auto found = std::ranges::find_if(zones, std::bind_front(same, std::cref(zone)), &WatchedZone::zone);
      if (watched || found == zones.end()) continue;
      watched = WatchedZone{zone, found->watch, found->visit, found->reported};
      zones.erase(found);
    }
  };
  carry_over([](const config::Zone& a, const config::Zone& b) { return a.polygon == b.polygon && a.name == b.name; });
  carry_over([](const config::Zone& a, const config::Zone& b) { return a.polygon == b.polygon; });
  carry_over([](const config::Zone& a, const config::Zone& b) { return a.name == b.name; });
  for (const WatchedZone& gone : std::exchange(zones, {})) {
    if (gone.watch.inside()) hold({.type = events::Type::zone_exit, .media_time = time, .zone = gone.visit}, view.box);
  }
  for (auto [zone, watched] : std::views::zip(now, kept)) zones.push_back(watched.value_or(WatchedZone{zone}));
}

/// A line that is redrawn starts afresh: moving it over a track is no crossing.
void Rules::Record::follow_lines(const std::vector<config::Line>& now) {
  if (std::ranges::equal(lines, now, {}, &WatchedLine::line)) return;
  const auto before = std::exchange(lines, {});
  for (const config::Line& line : now) {
    const auto same = std::ranges::find_if(
        before, [&](const WatchedLine& each) { return each.line.from == line.from && each.line.to == line.to; });
    lines.push_back({line, same == before.end() ? LineWatch() : same->watch});
  }
}

void Rules::Record::watch(const Box& box, MediaTime time, media::Size picture) {
  const Footing footing{box.foot(), boundary_margin(view.box), time};
  for (auto& [zone, side, visit, reported] : zones) {
    const auto change = side.update(zone, footing);
    if (change == ZoneWatch::Change::enter) visit = zone.name;
    if (change) hold({.type = zone_event_type(*change), .media_time = time, .zone = visit}, box);
  }
  for (auto& [line, side] : lines) {
    const auto crossing = side.update(line, footing);
    if (!crossing) continue;
    const bool left_to_right = crossing == LineWatch::Crossing::left_to_right;
    hold({.type = events::Type::line_cross,
          .media_time = time,
          .line = line.name,
          .direction = left_to_right ? "left_to_right" : "right_to_left",
          .heading = heading_of(line, left_to_right, picture)},
         box);
  }
}

/// A visit to a zone is forgotten only as a whole, so an exit never comes without its entry.
void Rules::Record::forget_stale(MediaTime time) {
  std::map<std::string, MediaTime> last_stale_exit;
  const auto stale = [&](const events::Event& event) { return time - event.media_time > events::max_delay; };
  for (const events::Event& event : held) {
    if (event.type == events::Type::zone_exit && stale(event)) last_stale_exit[event.zone] = event.media_time;
  }
  std::erase_if(held, [&](const events::Event& event) {
    if (event.type == events::Type::line_cross) return stale(event);
    const auto exit = last_stale_exit.find(event.zone);
    return exit != last_stale_exit.end() && event.media_time <= exit->second;
  });
}

/// This waits for the release, since a track may cross a boundary before it has a label.
void Rules::Record::drop_other_labels() {
  for (WatchedZone& watched : zones) {
    if (watched.reported || watched.visit.empty() || takes_label(watched.zone.labels, view.label)) continue;
    std::erase_if(held, [&](const events::Event& event) { return event.zone == watched.visit; });
    // If its label changes while it is inside, it enters then.
    watched.watch = {};
    watched.visit.clear();
  }
  for (const WatchedLine& watched : lines) {
    if (takes_label(watched.line.labels, view.label)) continue;
    std::erase_if(held, [&](const events::Event& event) { return event.line == watched.line.name; });
  }
}

void Rules::Record::release(std::vector<events::Event>& events, MediaTime time) {
  constexpr std::size_t most_remembered = 12;
  drop_other_labels();
  for (WatchedZone& watched : zones) watched.reported = watched.watch.inside();
  // A car that has stood in a zone all night is news when it moves, so what is that old takes the time of what is not.
  const auto fresh = std::ranges::find_if(
      held, [&](const events::Event& event) { return time - event.media_time <= events::max_delay; });
  const events::Event moment = fresh != held.end() ? *fresh : events::Event{.media_time = time, .track = view};
  for (events::Event& event : std::ranges::subrange(held.begin(), fresh)) {
    event.media_time = moment.media_time;
    event.track = moment.track;
  }
  for (events::Event& event : held) {
    if (raised.size() == most_remembered) raised.erase(raised.begin());
    raised.push_back({event.type, event.zone + event.line});
    event.track = events::TrackView{view.id, view.label, view.score, event.track->box, true};
    events.push_back(std::move(event));
  }
  held.clear();
  started = true;
}

std::vector<events::Event> Rules::update(const config::Vision& settings, std::span<const TrackReport> tracks,
                                         MediaTime time, media::Size picture) {
  std::vector<events::Event> events;
  std::erase_if(records_, [&](const auto& entry) {
    const auto& [id, record] = entry;
    if (std::ranges::contains(tracks, id, [](const TrackReport& track) { return track.view.id; })) return false;
    if (!record.started) return true;
    for (const WatchedZone& zone : record.zones) {
      if (zone.reported)
        events.push_back(
            {.type = events::Type::zone_exit, .media_time = time, .track = record.view, .zone = zone.visit});
    }
    events.push_back({.type = events::Type::object_end, .media_time = time, .track = record.view});
    return true;
  });

  for (const TrackReport& track : tracks) {
    if (!track.visible) {
      // A slow model may name a thing that is out of sight by then.
      const auto known = records_.find(track.view.id);
      if (known == records_.end() || known->second.started || !track.view.confirmed) continue;
      const Box last_seen = known->second.view.box;
      known->second.view = track.view;
      known->second.view.box = last_seen;
      known->second.release(events, time);
      continue;
    }
    const auto [entry, is_new] = records_.try_emplace(track.view.id);
    Record& record = entry->second;
    record.view = track.view;
    record.follow_zones(settings.zones, time);
    record.follow_lines(settings.lines);
    if (is_new) {
      record.hold({.type = events::Type::object_start, .media_time = track.born}, track.origin);
      record.watch(track.origin, track.born, picture);
    }
    // A box that only coasts is a guess, and a guess crosses nothing.
    if (track.seen) record.watch(track.view.box, time, picture);
    if (!record.started) record.forget_stale(time);
    if (track.view.confirmed) record.release(events, time);
  }
  return events;
}

bool Rules::awaits_dwell(MediaTime now) const {
  return std::ranges::any_of(records_, [&](const auto& entry) {
    return std::ranges::any_of(entry.second.zones, [&](const WatchedZone& watched) {
      return watched.reported && watched.watch.dwell_left(watched.zone, now);
    });
  });
}

void Rules::annotate(TrackInsight& track, MediaTime now) const {
  const auto found = records_.find(track.view.id);
  if (found == records_.end()) return;
  const Record& record = found->second;
  track.raised = record.raised;
  for (const events::Event& event : record.held) {
    if (event.type == events::Type::object_start) continue;
    track.notes.push_back(formatted("{} \"{}\" is held back until the track is confirmed.", name_of(event.type),
                                    event.zone + event.line));
  }
  for (const auto& [zone, watch, visit, reported] : record.zones) {
    if (track.view.confirmed && !reported && !takes_label(zone.labels, track.view.label)) {
      if (contains(zone.polygon, track.view.box.foot()))
        track.notes.push_back(formatted("It is in \"{}\", which is for other labels.", zone.name));
    } else if (const auto left = watch.dwell_left(zone, now)) {
      track.notes.push_back(formatted("It must stay in \"{}\" for {:.0f} s more to raise zone.dwell.", zone.name,
                                      std::ceil(to_seconds(*left))));
    } else if (!watch.inside() && contains(zone.polygon, track.view.box.centre())) {
      track.notes.push_back(
          formatted("Its box reaches into \"{}\", but a zone goes by the middle of the bottom edge.", zone.name));
    }
  }
  for (const auto& [line, watch] : record.lines) {
    if (watch.went_around()) track.notes.push_back(formatted("It went around the end of \"{}\".", line.name));
  }
}

}  // namespace watchword::vision
