#include "vision/track/match_detections.hpp"

#include <array>

#include "vision/track/assignment.hpp"

namespace watchword::vision {
namespace {

constexpr float min_strong_overlap = 0.3F;
constexpr float min_weak_overlap = 0.4F;
constexpr float close_overlap = 0.55F;  // Enough to overrule a label.
constexpr float unrefused_overlap = 0.6F;
constexpr float max_height_ratio = 1.35F;
constexpr float nearness_weight = 0.7F;
constexpr float max_reach = 3;  // In box sizes.
constexpr float usual_colour_gap = 0.15F;
constexpr float colour_doubt = 2;
constexpr float usual_height_gap = 0.1F;
constexpr float other_label_doubt = 0.2F;
constexpr float active_bonus = 0.1F;

/// A track as it was in the searched frame, beside one candidate.
struct Meeting {
  const Track& track;
  const BoxFilter& then;
  const Candidate& candidate;

  float overlap() const { return iou(intersection(then.box(), whole_picture), candidate.detection.box); }
  bool same_label() const { return track.label == candidate.detection.label; }

  /// Of two things on the ground that overlap, the nearer is taller. The border cuts heights, so there they say little.
  float height_gap() const {
    const Box& found = candidate.detection.box;
    const float gap = std::abs(std::log(found.height / intersection(then.box(), whole_picture).height));
    return found.top < 0.01F || found.bottom() > 0.99F || track.hits < 3 ? std::min(gap / 3, 0.2F)
                                                                         : std::min(gap, 1.0F);
  }

  float colour_gap() const {
    return track.colours && candidate.look ? colour_distance(*track.colours, candidate.look->colours) : 0;
  }

  /// Keeps a passer's track off a signpost, and a parked car's track off a passer.
  bool plausible() const {
    if (track.rest) return !track.rest->intact() || iou(track.rest->box(), candidate.detection.box) > 0.45F;
    // A person in the colour of the ground shows as little foreground.
    if (candidate.detection.label == "person" && candidate.detection.score > 0.75F) return true;
    return !candidate.still() || (overlap() > 0.4F && length(then.velocity()) < 0.7F * then.box().scale());
  }

  /// A track that was hidden may turn up anywhere within its uncertainty.
  float nearness() const {
    const Box was = then.box();
    const Box& found = candidate.detection.box;
    const float ratio = found.height / was.height;
    if (track.rest || ratio * max_height_ratio < 1 || ratio > max_height_ratio) return 0;
    const float reach = std::min(0.5F * was.scale() + 2.5F * then.position_spread(), max_reach * was.scale());
    return std::max(0.0F, 1 - length(found.centre() - was.centre()) / reach);
  }

  /// Of two tracks that fit, the better established and the more alike wins. A close fit is never refused.
  float weigh(float fit) const {
    const float doubt = colour_doubt * std::max(0.0F, colour_gap() - usual_colour_gap) +
                        std::max(0.0F, height_gap() - usual_height_gap) + (same_label() ? 0 : other_label_doubt);
    return std::max(overlap() > unrefused_overlap ? 0.01F : 0, fit + (track.active ? active_bonus : 0) - doubt);
  }
};

float strong_gain(const Meeting& meeting) {
  if (!meeting.candidate.strong || !meeting.track.labelled()) return 0;
  const float overlap = meeting.overlap();
  if (!meeting.same_label()) return overlap > close_overlap ? meeting.weigh(overlap) : 0;
  const float fit = std::max(overlap > min_strong_overlap ? overlap : 0, nearness_weight * meeting.nearness());
  return fit > 0 ? meeting.weigh(fit) : 0;
}

/// What the strong detections left over may still continue a track.
float weak_gain(const Meeting& meeting) {
  const float overlap = meeting.overlap();
  return meeting.track.labelled() && overlap > (meeting.same_label() ? min_weak_overlap : close_overlap)
             ? meeting.weigh(overlap)
             : 0;
}

/// A moving patch may be a part of the thing, or a group that holds it.
float naming_gain(const Meeting& meeting) {
  const Box patch = meeting.then.box();
  const Box& found = meeting.candidate.detection.box;
  if (!meeting.candidate.strong || meeting.track.labelled()) return 0;
  const bool nested = std::max(share_inside(patch, found), share_inside(found, patch)) > 0.6F;
  return meeting.overlap() > (nested ? 0.15F : 0.3F) ? meeting.overlap() : 0;
}

}  // namespace

std::vector<std::optional<std::size_t>> match_detections(std::span<const Track> tracks,
                                                         std::span<const Candidate> candidates, MediaTime time) {
  std::vector<std::optional<std::size_t>> matches(candidates.size());
  std::vector<const BoxFilter*> unmatched;
  for (const Track& track : tracks) unmatched.push_back(track.path.at(time));

  for (const auto gain : std::array{strong_gain, weak_gain, naming_gain}) {
    const auto pairs = best_pairs(tracks.size(), candidates.size(), [&](std::size_t row, std::size_t column) {
      if (unmatched[row] == nullptr || matches[column]) return 0.0F;
      const Meeting meeting{tracks[row], *unmatched[row], candidates[column]};
      return meeting.plausible() ? gain(meeting) : 0;
    });
    for (const auto& [row, column] : pairs) {
      matches[column] = row;
      unmatched[row] = nullptr;
    }
  }
  return matches;
}

}  // namespace watchword::vision
