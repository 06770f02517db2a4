#include "vision/track/match_blobs.hpp"

#include <algorithm>
#include <ranges>

#include "vision/track/assignment.hpp"

namespace watchword::vision {
namespace {

using namespace std::chrono_literals;
using Claimants = std::vector<Track*>;

constexpr float min_claim_overlap = 0.3F;
constexpr float fragment_gap = 0.12F;  // In box sizes.
constexpr Duration redundant_after = 700ms;

bool claims(const Track& track, const Box& blob) {
  const Box box = track.box();
  // A smaller blob over a thing at rest may be someone in front of it, or getting out of it.
  if (track.rest) return share_inside(box, blob) > 0.5F;
  return std::max(share_inside(box, blob), share_inside(blob, box.grown(fragment_gap * box.scale()))) >
         min_claim_overlap;
}

/// Whether `part` may be no thing of its own, given that it shares a blob with `whole`.
bool may_be_part(const Track& part, const Track& whole) {
  if (part.labelled() || part.rest || whole.ended || (whole.rest && !whole.active)) return false;
  const bool outranked = whole.labelled() || (whole.active != part.active ? whole.active : whole.id < part.id);
  if (!outranked) return false;
  if (!part.active) return true;
  if (whole.rest) return false;
  const Point drift = part.path.now().velocity() - whole.path.now().velocity();
  return length(drift) < 0.5F * whole.box().scale() &&
         (!whole.labelled() || share_inside(part.box(), whole.box()) > 0.5F);
}

void end_parts(std::span<Track> tracks, std::span<Claimants> claimants, MediaTime now) {
  for (Track& track : tracks) {
    const bool redundant = std::ranges::any_of(claimants, [&](const Claimants& group) {
      return std::ranges::contains(group, &track) && std::ranges::any_of(group, [&](const Track* other) {
               return other != &track && may_be_part(track, *other);
             });
    });
    if (!redundant) {
      track.redundant_since.reset();
      continue;
    }
    if (!track.redundant_since) track.redundant_since = now;
    if (!track.active || now - *track.redundant_since >= redundant_after) track.ended = true;
  }
  for (Claimants& group : claimants) std::erase_if(group, [](const Track* track) { return track->ended; });
}

/// Joins a thing's fragments. Blobs that have drifted away from the main one are left to become tracks.
Box join_fragments(const Track& track, std::vector<Box> own, std::vector<Box>& unclaimed) {
  const Box box = track.box();
  std::ranges::stable_sort(own, std::greater(), [&](const Box& blob) { return iou(blob, box); });
  Box joined = own.front();
  for (const Box& blob : std::span(own).subspan(1)) {
    const bool near = intersection(joined.grown(2 * fragment_gap * box.scale()), blob).area() > 0;
    if (near || (track.labelled() && share_inside(blob, box) > 0.5F)) {
      joined = hull(joined, blob);
    } else {
      unclaimed.push_back(blob);
    }
  }
  return joined;
}

/// Gives stray blobs to tracks that lost theirs: fast things, and things that come out from behind another.
void recover_by_blobs(std::span<Track> tracks, std::vector<Box>& unclaimed, MediaTime now) {
  const auto pairs = best_pairs(tracks.size(), unclaimed.size(), [&](std::size_t row, std::size_t column) {
    const Track& track = tracks[row];
    const Box box = track.box();
    const Box& blob = unclaimed[column];
    const float ratio = blob.scale() / box.scale();
    const bool left_to_model = track.labelled() && now - track.detected < detection_outranks_blobs;
    if (track.seen == now || left_to_model || track.ended || track.rest || ratio < 0.6F || ratio > 1.6F) return 0.0F;
    const float reach = std::min(0.5F * box.scale() + 2 * track.path.now().position_spread(), 1.5F * box.scale());
    return 1 - length(blob.centre() - box.centre()) / reach;
  });
  for (const auto& [row, column] : std::views::reverse(pairs)) {
    Track& track = tracks[row];
    if (!track.path.fit_blob(unclaimed[column])) continue;
    track.seen = now;
    unclaimed.erase(unclaimed.begin() + column);
  }
}

}  // namespace

BlobLeftovers match_blobs(std::span<Track> tracks, std::span<const Box> blobs, MediaTime now) {
  std::vector<Claimants> claimants(blobs.size());
  for (std::size_t i = 0; i < blobs.size(); ++i) {
    for (Track& track : tracks) {
      if (claims(track, blobs[i])) claimants[i].push_back(&track);
    }
  }
  end_parts(tracks, claimants, now);

  BlobLeftovers leftovers;
  for (std::size_t i = 0; i < blobs.size(); ++i) {
    // What never moved is background, and has no share in the blob of a thing that passes it.
    std::erase_if(claimants[i], [](const Track* track) { return track->rest && !track->active; });
    if (claimants[i].empty()) {
      leftovers.unclaimed.push_back(blobs[i]);
      continue;
    }
    Box claimed = claimants[i].front()->box();
    for (const Track* track : claimants[i]) claimed = hull(claimed, track->box());
    if (share_inside(blobs[i], claimed) < 0.55F) leftovers.crowded.push_back(blobs[i]);
  }

  for (Track& track : tracks) {
    if (track.rest) continue;
    std::vector<Box> own;
    float shared_area = 0;
    for (std::size_t i = 0; i < blobs.size(); ++i) {
      if (!std::ranges::contains(claimants[i], &track)) continue;
      if (claimants[i].size() == 1) {
        own.push_back(blobs[i]);
      } else {
        shared_area += intersection(blobs[i], track.box()).area();
      }
    }
    if (own.empty()) continue;
    const Box blob = join_fragments(track, std::move(own), leftovers.unclaimed);
    // A thing that is leaving its ghost shows as fragments, or as one blob with it. Either would hold the box back.
    const bool under_way = length(track.path.now().velocity()) > 0.2F * track.box().scale();
    const bool holds_ghost =
        track.ghost && track.carried && (track.labelled() || under_way || blob.area() < 0.9F * track.box().area());
    if (blob.area() > shared_area && (holds_ghost || track.path.fit_blob(blob))) track.seen = now;
  }
  recover_by_blobs(tracks, leftovers.unclaimed, now);
  return leftovers;
}

}  // namespace watchword::vision
