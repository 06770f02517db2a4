#pragma once

#include <array>

#include "events/event.hpp"
#include "vision/detect/detection_task.hpp"

/// What the analyzer sees and why it decides as it does, for a person who tunes it.
namespace watchword::vision {

/// Why a track does or does not raise events.
enum class Standing { confirmed, not_moved, awaiting_model, no_wanted_label, unsure_label };
inline constexpr std::array<std::string_view, 5> standing_names{"confirmed", "not_moved", "awaiting_model",
                                                                "no_wanted_label", "unsure_label"};

/// What a detection may do: start a track, only continue one, or nothing.
enum class Weight { strong, weak, unwanted };
inline constexpr std::array<std::string_view, 3> weight_names{"strong", "weak", "unwanted"};

struct RaisedEvent {
  events::Type type{};
  std::string name;  ///< Of its zone or line.
};

struct TrackInsight {
  events::TrackView view;
  Standing standing = Standing::not_moved;
  std::string explanation;
  std::vector<std::string> notes;   ///< On zones and lines.
  std::vector<RaisedEvent> raised;  ///< The latest, oldest first.
};

struct SearchInsight {
  Loop loop = Loop::region;
  MediaTime time;
  std::vector<Box> areas;
  std::vector<std::pair<Detection, Weight>> detections;
};

struct Insight {
  bool paused = false;
  std::shared_ptr<const Foreground> foreground;  ///< May be null.
  std::vector<Box> blobs;
  std::vector<SearchInsight> searches;  ///< Each loop's latest, if it is recent.
  std::vector<TrackInsight> tracks;
};

}  // namespace watchword::vision
