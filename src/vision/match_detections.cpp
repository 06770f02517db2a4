#include "vision/match_detections.hpp"

#include <array>

#include "vision/assignment.hpp"

namespace watchword::vision {
namespace {

/// A track as it was in the searched frame, beside one candidate.
struct Meeting {
  const Track& track;
  const BoxFilter& then;
  const Candidate& candidate;

  float overlap() const { return iou(intersection(then.box(), whole_picture), candidate.detection.box); }
  bool same_label() const { return track.label == candidate.detection.label; }

  float colour_gap() const {
    return track.colours && candidate.look ? colour_distance(*track.colours, candidate.look->colours) : 0;
  }

  /// Keeps a passer's track off a signpost, and a parked car's track off a passer.
  bool plausible() const {
    if (track.rest) return !track.rest->intact || iou(track.rest->box, candidate.detection.box) > 0.45F;
    return !candidate.still() || (overlap() > 0.4F && length(then.velocity()) < 0.7F * then.box().scale());
  }

  /// Overlap, with the doubts taken off. Of two that fit, the better established track wins.
  float fit(float min_overlap) const {
    if (!track.labelled() || overlap() < (same_label() ? min_overlap : 0.55F)) return 0;
    return std::max(0.01F, overlap() + (track.moved ? 0.3F : 0.1F) - 0.5F * colour_gap() - (same_label() ? 0 : 0.2F));
  }
};

float strong_gain(const Meeting& meeting) { return meeting.candidate.strong ? meeting.fit(0.25F) : 0; }

float weak_gain(const Meeting& meeting) { return meeting.candidate.strong ? 0 : meeting.fit(0.4F); }

/// A track that was hidden may turn up anywhere within its uncertainty, if it looks the same.
float recovery_gain(const Meeting& meeting) {
  const Box was = meeting.then.box();
  const Box& found = meeting.candidate.detection.box;
  const float ratio = found.height / was.height;
  if (!meeting.candidate.strong || !meeting.same_label() || meeting.track.rest || ratio < 0.7F || ratio > 1.4F)
    return 0;
  const float reach = std::min(0.6F * was.scale() + 2.5F * meeting.then.position_spread(), 2 * was.scale());
  return 1 - length(found.centre() - was.centre()) / reach - 0.5F * meeting.colour_gap();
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

  for (const auto gain : std::array{strong_gain, weak_gain, recovery_gain, naming_gain}) {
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
