#pragma once

#include <map>
#include <span>

#include "events/crops.hpp"
#include "events/track.hpp"
#include "media/frame.hpp"

namespace watchword::vision {

/// Empty if hardly any of the box is in the picture.
std::optional<events::Crop> take_crop(const media::Frame& frame, const Box& box);

/// Cuts a track's life into equal spells, which double as it goes on, and keeps the best crop of each.
class CropGatherer {
 public:
  static constexpr int most_crops = 8;

  /// `all` are the frame's tracks, which may hide this one.
  void see(const media::Frame& frame, const events::TrackView& track, std::span<const events::TrackView> all);

  events::Crops crops() const;

 private:
  void double_spells();

  std::map<std::int64_t, events::Crop> best_;  ///< By spell.
  Duration spell_ = std::chrono::milliseconds(300);
  Duration watched_{};  ///< Without the time in which it was hidden or stood still.
  std::optional<MediaTime> seen_;
};

}  // namespace watchword::vision
