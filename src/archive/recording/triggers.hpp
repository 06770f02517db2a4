#pragma once

#include <optional>
#include <set>

#include "config/settings/recording.hpp"
#include "events/event.hpp"

namespace watchword::archive {

/// The clip of a `camera.offline` event begins this much earlier, since the camera has been silent for a while by then.
inline constexpr std::chrono::seconds offline_lead{10};

/// Decides what one camera's events ask to have recorded. One caller at a time.
class Triggers {
 public:
  struct Span {
    MediaTime from;
    MediaTime until;
  };

  /// The event's own stretch, with pre-roll and post-roll.
  std::optional<Span> note(const events::Event& event, const config::Recording& settings) {
    const MediaTime time = event.media_time;
    const bool was_lasting = lasting(settings, time);
    if (event.subject() == events::Subject::motion) motion_ = event.type == events::Type::motion_start;
    if (event.type == events::Type::object_start && event.track) objects_.insert(event.track->id);
    if (event.type == events::Type::object_end && event.track) objects_.erase(event.track->id);
    if (event.track && objects_.contains(event.track->id) && event.track->label == "person") {
      people_.insert(event.track->id);
    } else if (event.track) {
      people_.erase(event.track->id);
    }
    if (event.type == events::Type::motion_end || event.type == events::Type::object_start) stirred_ = time;

    const bool triggers = settings.triggers.contains(group_of(event.type));
    if (settings.mode != config::RecordMode::events || (!triggers && was_lasting == lasting(settings, time)))
      return std::nullopt;
    const Duration earlier = event.type == events::Type::camera_offline ? offline_lead : Duration();
    return Span{time - earlier - settings.pre_roll, time + (event.end() - event.time) + settings.post_roll};
  }

  /// Whether something is still going on. An object counts only while something moves, or a parked car would be
  /// recorded all night. A person who stands still counts for as long as a visit usually may last.
  bool lasting(const config::Recording& settings, MediaTime now) const {
    if (settings.mode != config::RecordMode::events) return false;
    if (settings.triggers.contains("object") && !people_.empty() && now < stirred_ + longest_stillness) return true;
    return motion_ &&
           (settings.triggers.contains("motion") || (settings.triggers.contains("object") && !objects_.empty()));
  }

 private:
  static constexpr std::chrono::minutes longest_stillness{5};

  bool motion_ = false;
  MediaTime stirred_;
  std::set<std::int64_t> people_;
  std::set<std::int64_t> objects_;
};

}  // namespace watchword::archive
