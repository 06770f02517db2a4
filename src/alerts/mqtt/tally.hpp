#pragma once

#include <map>
#include <set>

#include "events/event.hpp"

namespace watchword::alerts {

/// What one camera's events add up to. Following them, and not the frames, keeps a count steady while a track is hidden
/// or wobbles on a zone's edge. One caller at a time.
class Tally {
 public:
  static constexpr std::size_t most_tracks = 1000;

  void add(const events::Event& event) {
    if (event.subject() == events::Subject::connection) tracks_.clear();
    if (event.subject() == events::Subject::connection || event.subject() == events::Subject::motion)
      motion_ = event.type == events::Type::motion_start;
    if (!event.track) return;
    if (event.type == events::Type::object_end) {
      tracks_.erase(event.track->id);
      return;
    }
    Track& track = tracks_[event.track->id];
    track.label = event.track->label;
    if (event.type == events::Type::zone_enter) track.zones.insert(event.zone);
    if (event.type == events::Type::zone_exit) track.zones.erase(event.zone);
    if (event.type == events::Type::line_cross) ++crossings_[event.line][event.direction];
    if (tracks_.size() > most_tracks) tracks_.erase(tracks_.begin());
  }

  /// Forgets the lines that `exists` denies.
  template <class Predicate>
  void keep_lines(const Predicate& exists) {
    std::erase_if(crossings_, [&](const auto& entry) { return !exists(entry.first); });
  }

  bool motion() const { return motion_; }

  /// An empty `label` or `zone` stands for any.
  std::size_t count(const std::string& label, const std::string& zone) const {
    std::size_t found = 0;
    for (const auto& [id, track] : tracks_) {
      if ((label.empty() || track.label == label) && (zone.empty() || track.zones.contains(zone))) ++found;
    }
    return found;
  }

  std::uint64_t crossings(const std::string& line, const std::string& direction) const {
    const auto found = crossings_.find(line);
    return found == crossings_.end() || !found->second.contains(direction) ? 0 : found->second.at(direction);
  }

 private:
  struct Track {
    std::string label;
    std::set<std::string> zones;
  };

  bool motion_ = false;
  std::map<std::int64_t, Track> tracks_;
  std::map<std::string, std::map<std::string, std::uint64_t>> crossings_;
};

}  // namespace watchword::alerts
