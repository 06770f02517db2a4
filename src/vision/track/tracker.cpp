#include "vision/track/tracker.hpp"

#include <algorithm>
#include <ranges>

#include "events/labels.hpp"
#include "vision/track/flow.hpp"
#include "vision/track/match_blobs.hpp"

namespace watchword::vision {
namespace {

using namespace std::chrono_literals;

constexpr Duration rest_after = 2s;
constexpr Duration unlabelled_min_age = 600ms;
constexpr Duration model_patience = 5s;  // A model that has not looked by then does not hold back "unknown".
constexpr Duration long_overdue = 600ms;
constexpr float min_votes = 0.7F;  // One sure detection, or two fair ones.

/// A distance in box sizes. A near thing need not go far in proportion.
float box_sizes(const Box& box, float sizes) { return std::max(sizes * std::min(box.scale(), 0.2F), 0.008F); }

/// The distance that both of two opposite sides have gone. A box that only grows or shrinks has gone nowhere.
float rigid_distance(const Box& from, const Box& to) {
  const auto common = [](float a, float b) { return a * b > 0 ? std::min(std::abs(a), std::abs(b)) : 0; };
  return length(
      {common(to.left - from.left, to.right() - from.right()), common(to.top - from.top, to.bottom() - from.bottom())});
}

/// As a share of the box.
float noise_of(const Detection& detection) { return 0.06F + 0.1F * (1 - detection.score); }

Standing standing_of(const Track& track, bool has_model) {
  if (track.confirmed) return Standing::confirmed;
  if (!track.moved) return Standing::not_moved;
  if (track.labelled()) return Standing::unsure_label;
  return has_model && track.misses == 0 ? Standing::awaiting_model : Standing::no_wanted_label;
}

}  // namespace

Tracker::Tracker(const config::Vision& settings, bool has_model, NextTrackNumber next_number)
    : settings_(settings), has_model_(has_model), next_number_(std::move(next_number)) {}

void Tracker::configure(const config::Vision& settings, bool has_model) {
  settings_ = settings;
  has_model_ = has_model;
  const auto wanted = [&](std::string_view label) { return std::ranges::contains(settings_.labels, label); };
  for (Track& track : tracks_) {
    std::erase_if(track.votes, [&](const auto& vote) { return !wanted(vote.first); });
    if (!track.labelled() || wanted(track.label)) continue;
    track.label.clear();
    track.votes.clear();
    track.score = 0;
  }
  std::erase_if(tracks_, [&](const Track& track) {
    return track.confirmed && !track.labelled() && !wanted(events::unknown_label);
  });
}

void Tracker::clear() {
  tracks_.clear();
  crowded_.clear();
  frame_ = {};
  foreground_.reset();
}

void Tracker::advance(MediaTime time) {
  now_ = time;
  for (Track& track : tracks_) track.path.advance(time, std::nullopt);
  review();
}

void Tracker::advance(const media::Frame& frame, const Motion& motion) {
  std::vector<std::optional<Point>> shifts;
  shifts.reserve(tracks_.size());
  for (Track& track : tracks_) shifts.push_back(track.rest ? Point{} : measure_shift(track, frame));
  for (auto [track, shift] : std::views::zip(tracks_, shifts)) {
    track.path.advance(frame.time, shift);
    track.carried = shift.has_value();
    track.travel = track.travel + shift.value_or(Point{});
  }
  now_ = frame.time;
  frame_ = frame;
  foreground_ = motion.foreground;

  for (Track& track : tracks_) {
    if (track.rest) watch_resting(track);
  }
  BlobLeftovers leftovers = match_blobs(tracks_, motion.blobs, now_);
  crowded_ = std::move(leftovers.crowded);
  for (Track& track : tracks_) {
    if (!track.rest) watch_moving(track);
  }
  if (!motion.settling) {
    for (const Box& blob : leftovers.unclaimed) start({now_, blob, Trajectory::Source::blob}, blob, now_);
  }
  review();
}

std::optional<Point> Tracker::measure_shift(Track& track, const media::Frame& next) {
  if (!foreground_) return std::nullopt;
  const auto seconds = static_cast<float>(to_seconds(next.time - now_));
  // Of two things that overlap, the one that stands lower in the picture is nearer.
  const Box box = track.box();
  std::vector<Box> occluders = passers(track);
  if (track.moved) std::erase_if(occluders, [&](const Box& other) { return other.bottom() <= box.bottom(); });
  const BoxFilter& filter = track.path.now();
  const float reach = (box.scale() + 3 * filter.velocity_spread()) * seconds;
  const FlowQuery query{box, occluders, filter.velocity() * seconds, reach};
  if (track.ghost) return measure_flow(frame_.luma, Foreground::everywhere(), next.luma, query);

  // The last pixels of a thing that is going out of sight would hold its box back.
  if (track.is_slipping_behind(foreground_->share(box, occluders), seconds)) return std::nullopt;
  return measure_flow(frame_.luma, *foreground_, next.luma, query);
}

/// The other moving things that overlap a track.
std::vector<Box> Tracker::passers(const Track& track) const {
  std::vector<Box> boxes;
  for (const Track& other : tracks_) {
    if (&other == &track || !other.moved || other.rest || now_ - other.seen > fresh_sighting) continue;
    if (intersection(other.box(), track.box()).area() > 0) boxes.push_back(other.box());
  }
  return boxes;
}

void Tracker::watch_moving(Track& track) {
  const Box box = track.box();
  if (track.ghost && share_inside(box, *track.ghost) < 0.2F) track.ghost.reset();
  const bool established = track.moved || track.labelled();
  // In a crowd a thing has no blob of its own, and its pixels vouch for it.
  if (established && track.carried && !track.denied() && foreground_->share(box) > 2 * min_foreground)
    track.seen = now_;

  if (length(box.centre() - track.pause_place) > box_sizes(box, 0.2F)) {
    track.pause_place = box.centre();
    track.pause_began = now_;
  } else if (established && now_ - track.pause_began >= rest_after && now_ - track.seen < fresh_sighting) {
    track.rest.emplace(box, pattern_of(frame_, box), now_);
    track.misses = 0;
  }
}

void Tracker::watch_resting(Track& track) {
  const Box place = track.rest->box();
  std::vector<Box> others = passers(track);
  track.rest->check(frame_, foreground_->share(place) > 0, !others.empty());
  const bool hidden = std::ranges::any_of(others, [&](const Box& other) { return share_inside(place, other) > 0.15F; });
  if ((track.rest->intact() || hidden) && !track.denied()) track.seen = now_;

  for (Box& other : others) other = other.grown(0.15F * other.scale());
  if (track.rest->intact() || foreground_->share(place, others) < 1.5F * min_foreground) return;
  if (track.rest->absorbed()) track.ghost = place;
  track.rest.reset();
  track.pause_began = now_;
  track.misses = 0;
  track.usual_fill = 0;
  track.travel = {};
}

void Tracker::accept(const DetectionResult& result) {
  const config::Loop& loop = result.loop == Loop::region ? settings_.region : settings_.sweep;
  std::vector<Candidate> candidates;
  for (std::size_t i = 0; i < result.detections.size(); ++i) {
    const Detection& detection = result.detections[i];
    const bool usable = detection.score >= loop.min_score && detection.box.width > 0 && detection.box.height > 0;
    if (!usable || !std::ranges::contains(settings_.labels, detection.label)) continue;
    const auto look = foreground_ && i < result.looks.size() ? std::optional(result.looks[i]) : std::nullopt;
    candidates.push_back({detection, look, detection.score >= loop.label_score});
  }
  std::ranges::stable_sort(candidates, std::greater(),
                           [](const Candidate& candidate) { return candidate.detection.score; });
  candidates.resize(std::min(candidates.size(), max_tracks));

  const auto matches = match_detections(tracks_, candidates, result.time);
  for (Track& track : tracks_) {
    const BoxFilter* then = track.path.at(result.time);
    if (then == nullptr || result.time <= track.searched) continue;
    const Box box = intersection(then->box(), whole_picture);
    if (std::ranges::none_of(result.searched, [&](const Box& area) { return share_inside(box, area) > 0.9F; }))
      continue;
    track.searched = result.time;
    ++track.misses;  // A match clears this again.
  }
  for (const auto [candidate, match] : std::views::zip(candidates, matches)) {
    if (match) apply(tracks_[*match], candidate, result.time);
  }
  for (const auto [candidate, match] : std::views::zip(candidates, matches)) {
    if (!match && candidate.strong) start_detected(candidate, result.time);
  }
  review();
}

void Tracker::apply(Track& track, const Candidate& candidate, MediaTime time) {
  const Box& box = candidate.detection.box;
  track.path.fit_detection(time, box, noise_of(candidate.detection));
  track.seen = std::max(track.seen, time);
  track.misses = 0;
  track.vote(candidate.detection);
  if (!candidate.strong) return;

  if (!track.first_detection) track.first_detection = box;
  track.moved = track.moved || detected_elsewhere(track, box);
  if (!candidate.look) return;
  const bool alone = passers(track).empty();  // Otherwise the box may show a part of another thing.
  if (alone || !track.colours) track.learn_colours(candidate.look->colours);
  if (alone && track.rest) track.rest->confirm(box, candidate.look->pattern);
}

/// A model's boxes wobble, so the pixels must agree. What is too slow for them to show must creep well away.
bool Tracker::detected_elsewhere(const Track& track, const Box& box) const {
  const float distance = rigid_distance(*track.first_detection, box);
  if (track.rest) {
    const auto hides = [&](const Polygon& mask) { return contains(mask, box.centre()); };
    return distance > box.scale() && std::ranges::none_of(settings_.motion.masks, hides);
  }
  return distance > box_sizes(box, 0.05F) && (!foreground_ || length(track.travel) > box_sizes(box, 0.12F));
}

void Tracker::start_detected(const Candidate& candidate, MediaTime time) {
  const Box& box = candidate.detection.box;
  const Track* companion = nullptr;  // The moving track nearest to it, which it is taken to have moved with since.
  float best_closeness = 0.3F;
  for (const Track& track : tracks_) {
    const BoxFilter* then = track.path.at(time);
    const Box other = then != nullptr ? then->box() : track.origin;
    const bool nested = std::max(share_inside(box, other), share_inside(other, box)) > 0.8F;
    if (track.labelled() && (iou(box, other) > 0.55F || (nested && track.label == candidate.detection.label))) return;
    const float closeness = share_inside(box, other.grown(other.scale())) + iou(box, other);
    if (then != nullptr && !track.rest && !candidate.still() && closeness > best_closeness) {
      companion = &track;
      best_closeness = closeness;
    }
  }
  Trajectory path =
      companion != nullptr ? companion->path.branch(time, box) : Trajectory(time, box, Trajectory::Source::detection);
  if (companion == nullptr && time < now_) path.advance(now_, std::nullopt);

  std::optional<Rest> rest;
  if (candidate.still()) {
    rest.emplace(box, candidate.look->pattern, now_);
    rest->check(frame_, true, true);
    if (!rest->intact()) return;
  } else if (now_ - time > long_overdue) {
    // The guess may have missed the thing, or hit one that has a track already.
    const Box guess = path.now().box();
    if (companion == nullptr || (foreground_ && foreground_->share(guess) < min_foreground)) return;
    if (std::ranges::any_of(tracks_, [&](const Track& track) { return iou(track.box(), guess) > 0.5F; })) return;
  }

  Track* track = start(std::move(path), box, time);
  if (track == nullptr) return;
  track->rest = rest;
  track->first_detection = box;
  track->vote(candidate.detection);
  if (candidate.look) track->learn_colours(candidate.look->colours);
}

/// When the tracker is full, a new thing takes the place of the oldest one at rest; one that never moved goes first.
Track* Tracker::start(Trajectory path, const Box& origin, MediaTime time) {
  if (tracks_.size() >= max_tracks) {
    const auto spare =
        std::ranges::min_element(tracks_, {}, [](const Track& track) { return std::pair(!track.rest, track.moved); });
    if (!spare->rest) return nullptr;
    tracks_.erase(spare);
  }
  ++started_;
  tracks_.push_back({.id = next_number_ ? next_number_() : started_,
                     .path = std::move(path),
                     .origin = origin,
                     .born = time,
                     .seen = now_,
                     .searched = time,
                     .pause_place = origin.centre(),
                     .pause_began = now_});
  return &tracks_.back();
}

/// Whether its pixels and its box have both gone somewhere. Swaying leaves and a spreading light do neither.
bool Tracker::has_travelled(const Track& track) const {
  if (!foreground_ || track.rest || track.seen != now_) return false;
  const Box box = track.box();
  const float needed = box_sizes(box, track.labelled() ? 0.3F : 0.6F);
  if (length(track.travel) < needed || length(box.centre() - track.origin.centre()) < needed) return false;
  if (track.labelled()) return track.misses == 0 && foreground_->share(box, passers(track)) > 2 * min_foreground;
  return now_ - track.born >= unlabelled_min_age && std::ranges::none_of(tracks_, [&](const Track& other) {
           return (other.moved || other.labelled()) && share_inside(box, other.box()) > 0.6F;
         });
}

bool Tracker::is_wanted(const Track& track) const {
  if (track.labelled() && track.votes.at(track.label) >= min_votes) return true;
  return std::ranges::contains(settings_.labels, events::unknown_label) &&
         (!has_model_ || track.misses >= 2 || now_ - track.born > model_patience);
}

void Tracker::review() {
  std::erase_if(tracks_, [&](const Track& track) { return track.over(now_, settings_.tracker.max_gap); });
  for (Track& track : tracks_) {
    track.moved = track.moved || has_travelled(track);
    track.confirmed = track.confirmed || (track.moved && is_wanted(track));
  }
}

std::vector<TrackReport> Tracker::report() const {
  std::vector<TrackReport> reports;
  for (const Track& track : tracks_) {
    const std::string label = track.labelled() ? track.label : std::string(events::unknown_label);
    reports.push_back(
        {.view = {track.id, label, track.score, intersection(track.box(), whole_picture), track.confirmed},
         .origin = intersection(track.origin, whole_picture),
         .born = track.born,
         .visible = track.shown(now_),
         .seen = now_ - track.seen <= fresh_sighting,
         .standing = standing_of(track, has_model_)});
  }
  return reports;
}

std::vector<Box> Tracker::targets() const {
  std::vector<const Track*> due;
  for (const Track& track : tracks_) {
    const Box surroundings = track.box().grown(0.5F * track.box().scale());
    const bool alone = std::ranges::none_of(tracks_, [&](const Track& other) {
      return &other != &track && other.moved && intersection(other.box(), surroundings).area() > 0;
    });
    const auto interval = track.search_interval(alone);
    if (interval && now_ - track.searched >= *interval) due.push_back(&track);
  }
  // A thing that has never been searched for comes first.
  std::ranges::stable_sort(
      due, {}, [](const Track* track) { return std::pair(track->labelled() || track->misses > 0, track->searched); });
  std::vector<Box> boxes;
  for (const Track* track : due) {
    // A box that lags behind its thing would give a crop that cuts the thing off.
    const bool doubtful = track->labelled() && !track->rest && (track->ghost || track->misses > 0);
    const Box box = intersection(track->box().grown(doubtful ? 0.15F * track->box().scale() : 0), whole_picture);
    if (box.area() > 0) boxes.push_back(box);
  }
  boxes.insert(boxes.end(), crowded_.begin(), crowded_.end());
  return boxes;
}

bool Tracker::sees_creeping() const {
  return std::ranges::any_of(tracks_, [&](const Track& track) {
    return !track.moved && track.first_detection && now_ - track.born >= rest_after &&
           rigid_distance(*track.first_detection, track.box()) > box_sizes(track.box(), 0.12F);
  });
}

bool Tracker::follows(const Box& target) const {
  return std::ranges::any_of(tracks_, [&](const Track& track) {
    return track.confirmed && track.labelled() && track.misses == 0 && !track.rest && iou(track.box(), target) > 0.95F;
  });
}

}  // namespace watchword::vision
