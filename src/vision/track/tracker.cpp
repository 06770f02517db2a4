#include "vision/track/tracker.hpp"

#include <algorithm>
#include <ranges>

#include "events/labels.hpp"
#include "vision/rules/filters.hpp"
#include "vision/track/evidence.hpp"
#include "vision/track/flow.hpp"
#include "vision/track/match_blobs.hpp"

namespace watchword::vision {
namespace {

using namespace std::chrono_literals;

constexpr Duration rest_after = 2s;
constexpr Duration max_flow_gap = 350ms;  // Beyond it, the model finds a thing more surely than its pixels do.
constexpr Duration model_patience = 5s;   // A model that has not looked by then does not hold back "unknown".
constexpr Duration long_overdue = 600ms;
constexpr Duration person_hidden_for = 10s;
constexpr Duration thing_hidden_for = 10min;
constexpr Duration doubled_after = 500ms;
constexpr Duration departed_kept = 20s;
constexpr std::size_t max_departed = 16;
constexpr float separate_score = 0.55F;  // Two detections this sure, side by side, are two things.
constexpr float min_votes = 0.7F;        // One sure detection, or two fair ones.

/// As a share of the box.
float noise_of(const Detection& detection) { return 0.06F + 0.1F * (1 - detection.score); }

Standing standing_of(const Track& track, bool has_model) {
  if (track.confirmed) return Standing::confirmed;
  if (!track.active) return Standing::not_moved;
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
  departed_.clear();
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
  std::erase_if(departed_, [&](const Track& track) { return track.ended || frame.time - track.seen > departed_kept; });
  if (foreground_) frame_gap_ = std::min<Duration>(frame.time - now_, 1s);
  now_ = frame.time;
  frame_ = frame;
  foreground_ = motion.foreground;

  for (Track& track : tracks_) {
    if (around(track).hide_it()) track.hidden = now_;
    track.passed = around(track).hide_it(Neighbours::Hiders::unparked);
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
  if (!foreground_ || (track.labelled() && next.time - now_ > max_flow_gap)) return std::nullopt;
  const auto seconds = static_cast<float>(to_seconds(next.time - now_));
  // Of two things that overlap, the one that stands lower in the picture is nearer.
  const Box box = track.box();
  std::vector<Box> occluders = around(track).passers();
  if (track.active) std::erase_if(occluders, [&](const Box& other) { return other.bottom() <= box.bottom(); });
  const BoxFilter& filter = track.path.now();
  const float reach = (box.scale() + 3 * filter.velocity_spread()) * seconds;
  const FlowQuery query{box, occluders, filter.velocity() * seconds, reach};
  // One who was there when the background was learnt shows as no foreground. The middle of their box is them.
  if (track.labelled() && foreground_->share(box) < 0.2F && track.misses == 0 && seconds < 0.15F) {
    const Box middle{box.left + box.width * 0.2F, box.top, box.width * 0.6F, box.height * 0.8F};
    return measure_flow(frame_.luma, Foreground::everywhere(), next.luma, {middle, occluders, query.expected, reach});
  }
  if (track.ghost) return measure_flow(frame_.luma, Foreground::everywhere(), next.luma, query);

  // The last pixels of a thing that is going out of sight would hold its box back.
  if (track.is_slipping_behind(foreground_->share(box, occluders), seconds)) return std::nullopt;
  return measure_flow(frame_.luma, *foreground_, next.luma, query);
}

void Tracker::watch_moving(Track& track) {
  const Box box = track.box();
  if (track.ghost && share_inside(box, *track.ghost) < 0.2F) track.ghost.reset();
  const bool established = track.active || track.labelled();
  // In a crowd a thing has no blob of its own, and its pixels vouch for it.
  if (established && track.carried && track.misses < 2 && foreground_->share(box) > 2 * min_foreground)
    track.seen = now_;

  if (length(box.centre() - track.pause_place) > box_sizes(box, 0.2F)) {
    track.pause_place = box.centre();
    track.pause_began = now_;
  } else if (established && now_ - track.pause_began >= rest_after &&
             (now_ - track.seen < fresh_sighting || was_just_detected(track))) {
    track.rest.emplace(box, pattern_of(frame_, box), now_);
    track.seen = now_;
    track.misses = 0;
  }
}

void Tracker::watch_resting(Track& track) {
  const Box place = track.rest->box();
  std::vector<Box> others = around(track).coverers();
  track.rest->check(frame_, foreground_->share(place) > 0, !others.empty());
  // A person who stays out of sight has more likely got into the car that hides them.
  if (now_ - track.rest->last_intact() > (track.label == "person" ? person_hidden_for : thing_hidden_for))
    others.clear();
  const bool hidden = std::ranges::any_of(others, [&](const Box& other) { return share_inside(place, other) > 0.15F; });
  if (hidden && !track.rest->intact()) track.misses = 0;  // No model could have found it.
  if ((track.rest->intact() || hidden) && !track.denied()) track.seen = now_;

  // What shows of it beside a larger thing is foreground too, until the background has absorbed it.
  if (std::ranges::any_of(others, [&](const Box& other) { return other.area() > 2 * place.area(); })) return;

  for (Box& other : others) other = other.grown(0.15F * other.scale());
  const bool stirs = foreground_->share(place, others) >= 1.5F * min_foreground;
  if (track.rest->intact() || !(stirs || (others.empty() && track.labelled()))) return;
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
    if (!passes_filters(settings_, detection.label, detection.box, detection.score)) continue;
    const auto look = foreground_ && i < result.looks.size() ? std::optional(result.looks[i]) : std::nullopt;
    candidates.push_back(
        {detection, look, detection.score >= loop.label_score && !is_sliver(detection.box, frame_.size())});
  }
  std::ranges::stable_sort(candidates, std::greater(),
                           [](const Candidate& candidate) { return candidate.detection.score; });
  candidates.resize(std::min(candidates.size(), max_tracks));

  label_departed(candidates, result.time);
  const auto matches = match_detections(tracks_, candidates, result.time);
  for (Track& track : tracks_) {
    const BoxFilter* then = track.path.at(result.time);
    if (then == nullptr || result.time <= track.searched) continue;
    // A crop that was cut for a neighbour may clip a thing at rest, and a clipped detection is dropped.
    const Box box = intersection(then->box().grown(track.rest ? 0.1F * then->box().scale() : 0), whole_picture);
    const float needed = track.rest ? 0.99F : 0.9F;
    if (std::ranges::none_of(result.searched, [&](const Box& area) { return share_inside(box, area) > needed; }))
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

/// Takes out the candidates that show a thing which has left since. Such a track is reported once more, and then ends.
void Tracker::label_departed(std::vector<Candidate>& candidates, MediaTime time) {
  std::vector<Candidate> others;
  const auto matches = match_detections(departed_, candidates, time);
  for (const auto [candidate, match] : std::views::zip(candidates, matches)) {
    if (!match || departed_[*match].seen < time) {
      others.push_back(candidate);
      continue;
    }
    Track& track = departed_[*match];
    track.vote(candidate.detection);
    track.confirmed = track.ended = is_wanted(track);
  }
  candidates = std::move(others);
  for (Track& track : departed_) {
    track.searched = std::max(track.searched, time);
    track.ended = track.ended || track.seen < time;
  }
}

void Tracker::apply(Track& track, const Candidate& candidate, MediaTime time) {
  const Box& box = candidate.detection.box;
  track.path.fit_detection(time, box, noise_of(candidate.detection));
  track.seen = std::max(track.seen, time);
  track.detected = std::max(track.detected, time);
  track.misses = 0;
  track.vote(candidate.detection);
  if (candidate.detection.score > separate_score) track.surely_detected = time;
  if (!candidate.strong) return;

  if (!track.first_detection) track.first_detection = box;
  if (!is_masked(box) && is_detected_elsewhere(track, candidate, foreground_ != nullptr)) track.travelled = true;
  if (!candidate.look) return;
  // With another thing near, the box may show a part of that.
  const bool alone = (track.rest ? around(track).coverers() : around(track).passers()).empty();
  if (alone && candidate.look->foreground > 0.3F) ++track.lively_hits;
  if (alone || !track.colours) track.learn_colours(candidate.look->colours);
  if (alone && track.rest) track.rest->confirm(box, candidate.look->pattern);
}

void Tracker::start_detected(const Candidate& candidate, MediaTime time) {
  const Box& box = candidate.detection.box;
  const Track* companion = nullptr;  // The moving track nearest to it, which it is taken to have moved with since.
  float best_closeness = 0.3F;
  for (const Track& track : tracks_) {
    const BoxFilter* then = track.path.at(time);
    const Box other = then != nullptr ? then->box() : track.origin;
    const bool nested = std::max(share_inside(box, other), share_inside(other, box)) > 0.8F;
    // A sure detection beside a track's own is a second thing, as of one person in front of another.
    const bool both_seen = track.detected == time && candidate.detection.score > separate_score;
    if (track.labelled() &&
        (iou(box, other) > 0.55F || (nested && !both_seen && track.label == candidate.detection.label)))
      return;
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
  if (candidate.still() && now_ - time > long_overdue) {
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
        std::ranges::min_element(tracks_, {}, [](const Track& track) { return std::pair(!track.rest, track.active); });
    if (!spare->rest) return nullptr;
    tracks_.erase(spare);
  }
  ++started_;
  tracks_.push_back({.id = next_number_ ? next_number_() : started_,
                     .path = std::move(path),
                     .origin = origin,
                     .born = time,
                     .seen = now_,
                     .detected = time,
                     .searched = time,
                     .pause_place = origin.centre(),
                     .pause_began = now_});
  return &tracks_.back();
}

/// In the newest frame whose detections can have come.
bool Tracker::was_just_detected(const Track& track) const {
  return track.labelled() && track.misses == 0 && now_ - track.detected <= frame_gap_;
}

bool Tracker::is_masked(const Box& box) const {
  return std::ranges::any_of(settings_.motion.masks, [&](const Polygon& mask) { return contains(mask, box.centre()); });
}

bool Tracker::is_dismissed(const Track& track) const {
  return vision::is_dismissed(settings_, track.label, track.box());
}

bool Tracker::is_wanted(const Track& track) const {
  if (track.labelled() && track.votes.at(track.label) >= min_votes) return true;
  return std::ranges::contains(settings_.labels, events::unknown_label) &&
         (!has_model_ || track.misses >= 2 || now_ - track.born > model_patience);
}

/// Two tracks that take turns at one thing's detections would count it twice.
void Tracker::end_if_doubled(Track& track) {
  const Track* twin = track.labelled() && track.confirmed && !track.rest ? around(track).twin() : nullptr;
  if (twin == nullptr || twin->surely_detected == track.surely_detected) {
    track.doubled_since.reset();
  } else if (!track.doubled_since) {
    track.doubled_since = now_;
  } else if (now_ - *track.doubled_since >= doubled_after && track.surely_detected < twin->surely_detected) {
    track.ended = true;
  }
}

void Tracker::review() {
  for (Track& track : tracks_) end_if_doubled(track);
  const auto over = [&](const Track& track) { return track.over(now_ - frame_gap_, settings_.tracker.max_gap); };
  for (const Track& track : tracks_) {
    const bool unnamed = has_model_ && track.travelled && !track.confirmed && !track.labelled() && !track.ended;
    if (unnamed && track.misses < 2 && over(track) && departed_.size() < max_departed) departed_.push_back(track);
  }
  std::erase_if(tracks_, over);
  for (Track& track : tracks_) {
    track.travelled = track.travelled || (foreground_ && has_travelled(around(track), *foreground_));
    track.active = track.active || track.travelled ||
                   (is_plainly_a_person(track) && !is_masked(track.box()) && !is_dismissed(track));
    track.confirmed = track.confirmed || (track.active && is_wanted(track) && !around(track).carry_it());
  }
}

std::vector<TrackReport> Tracker::report() const {
  std::vector<TrackReport> reports;
  const auto add = [&](const Track& track, bool present) {
    const std::string label = track.labelled() ? track.label : std::string(events::unknown_label);
    // Between frames that are far apart, only the model can say where a thing has gone.
    const bool placed = frame_gap_ <= fresh_sighting || !track.labelled() || track.rest || track.detected == now_;
    reports.push_back(
        {.view = {track.id, label, track.score, intersection(track.box(), whole_picture), track.confirmed},
         .origin = intersection(track.origin, whole_picture),
         .born = track.born,
         .visible = present && (track.shown(now_) || (frame_gap_ > fresh_sighting && was_just_detected(track))),
         .seen = present && now_ - track.seen <= fresh_sighting && placed,
         .standing = standing_of(track, has_model_)});
  };
  for (const Track& track : tracks_) add(track, true);
  for (const Track& track : departed_) add(track, false);
  return reports;
}

std::vector<Box> Tracker::targets() const {
  std::vector<const Track*> due;
  for (const Track& track : tracks_) {
    const auto interval = track.search_interval(around(track).are_far());
    if (interval && now_ - track.searched >= *interval) due.push_back(&track);
  }
  // People and moving things that the model has named come first, and then what it has not looked at.
  std::ranges::stable_sort(due, {}, [](const Track* track) {
    return std::tuple(!(track->labelled() && (track->active || track->label == "person")), track->misses > 0,
                      track->searched);
  });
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

bool Tracker::is_settled() const {
  return std::ranges::all_of(tracks_, [](const Track& track) {
    if (track.rest) return track.rest->intact() || !track.active;
    return !track.active && !track.labelled();
  });
}

bool Tracker::sees_creeping() const {
  return std::ranges::any_of(tracks_, [&](const Track& track) {
    return !track.active && now_ - track.born >= rest_after && has_crept(track);
  });
}

bool Tracker::has_newcomer_since(MediaTime time) const {
  return std::ranges::any_of(tracks_, [&](const Track& track) {
    if (!track.travelled || track.labelled() || track.rest || touches_border(track.box())) return false;
    const BoxFilter* then = track.path.at(time);
    return track.born > time || (then != nullptr && touches_border(then->box()));
  });
}

bool Tracker::awaits_label_from(MediaTime time) const {
  return std::ranges::any_of(departed_,
                             [&](const Track& track) { return track.searched < time && time <= track.seen; });
}

bool Tracker::follows(const Box& target) const {
  return std::ranges::any_of(tracks_, [&](const Track& track) {
    return track.confirmed && track.labelled() && track.misses == 0 && !track.rest && iou(track.box(), target) > 0.95F;
  });
}

}  // namespace watchword::vision
