#include "vision/tracker.hpp"

#include <algorithm>

#include "vision/flow.hpp"
#include "vision/match_blobs.hpp"

namespace watchword::vision {
namespace {

using namespace std::chrono_literals;

constexpr Duration shown_unseen = 600ms;
constexpr Duration tentative_gap = 300ms;
constexpr Duration unknown_min_age = 600ms;
constexpr Duration model_patience = 5s;  // A model that has not looked by then does not hold back "unknown".
constexpr Duration rest_after = 2s;
constexpr Duration rest_check_interval = 250ms;
constexpr float intact_likeness = 0.8F;
constexpr int max_rest_misses = 10;
constexpr int max_carried_misses = 2;
constexpr float min_votes = 0.7F;  // One sure detection, or two fair ones.

/// How far a thing must go to have moved. A near thing need not go far in proportion.
float min_travel(const Box& box, float sizes) { return std::clamp(sizes * box.scale(), 0.008F, sizes * 0.2F); }

/// The distance that both of two opposite sides have gone. A box that only grows or shrinks has gone nowhere.
float rigid_distance(const Box& from, const Box& to) {
  const auto common = [](float a, float b) { return a * b > 0 ? std::min(std::abs(a), std::abs(b)) : 0; };
  return length(
      {common(to.left - from.left, to.right() - from.right()), common(to.top - from.top, to.bottom() - from.bottom())});
}

void vote(Track& track, const Detection& detection) {
  constexpr float fading = 0.95F;
  constexpr float loyalty = 1.5F;  // The label does not flicker between two close rivals.
  for (auto& [label, weight] : track.votes) weight *= fading;
  const float weight = track.votes[detection.label] += detection.score;
  if (!track.labelled() || weight > loyalty * track.votes[track.label]) track.label = detection.label;
  if (track.label == detection.label)
    track.score = track.score == 0 ? detection.score : std::lerp(track.score, detection.score, 0.3F);
}

/// How long after its last search a track deserves another. Empty if the sweep is enough.
std::optional<Duration> search_interval(const Track& track) {
  if (track.rest) {
    if (!track.moved || (track.rest->intact && (track.rest->detected || track.misses >= max_rest_misses)))
      return std::nullopt;
    return track.rest->intact ? 1s : 0s;
  }
  if (track.labelled() || track.misses < (track.moved ? 8 : 3)) return 0s;
  return track.moved ? 1s : 3s;
}

}  // namespace

Tracker::Tracker(const Settings& settings, bool has_model) { configure(settings, has_model); }

void Tracker::configure(const Settings& settings, bool has_model) {
  settings_ = settings;
  has_model_ = has_model;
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
  carry(frame);
  now_ = frame.time;
  frame_ = frame;
  foreground_ = motion.foreground;

  for (Track& track : tracks_) {
    if (track.rest) watch_rest(track, *foreground_);
  }
  BlobLeftovers leftovers = match_blobs(tracks_, motion.blobs, now_);
  crowded_ = std::move(leftovers.crowded);
  for (Track& track : tracks_) {
    if (track.rest) continue;
    const Box box = track.box();
    // In a crowd a thing has no blob of its own. Its pixels vouch for it, unless the model keeps denying it.
    const bool denied = track.labelled() && track.misses >= max_carried_misses;
    if (track.carried && !denied && (track.moved || track.labelled()) && foreground_->share(box) > 2 * min_foreground)
      track.seen = now_;
    if (length(box.centre() - track.pause_place) > min_travel(box, 0.2F)) {
      track.pause_place = box.centre();
      track.pause_began = now_;
    } else if (now_ - track.pause_began >= rest_after && now_ - track.seen < tentative_gap &&
               (track.moved || track.labelled())) {
      begin_rest(track);
    }
  }
  if (!motion.settling) {
    for (const Box& blob : leftovers.unclaimed) start({now_, blob, Trajectory::Source::blob}, blob, now_);
  }
  review();
}

void Tracker::carry(const media::Frame& frame) {
  const auto seconds = static_cast<float>(to_seconds(frame.time - now_));
  std::vector<std::optional<Point>> shifts;
  for (const Track& track : tracks_) {
    if (track.rest || !foreground_) {
      shifts.push_back(track.rest ? std::optional(Point{}) : std::nullopt);
      continue;
    }
    // Of two things that overlap, the one that stands lower in the picture is nearer.
    const Box box = track.box();
    std::vector<Box> occluders = passers(track);
    if (track.moved) std::erase_if(occluders, [&](const Box& other) { return other.bottom() <= box.bottom(); });
    const BoxFilter& filter = track.path.now();
    const FlowQuery query{box, occluders, filter.velocity() * seconds,
                          (box.scale() + 3 * filter.velocity_spread()) * seconds};
    shifts.push_back(measure_flow(frame_.luma, *foreground_, frame.luma, query));
  }
  for (auto [track, shift] : std::views::zip(tracks_, shifts)) {
    track.path.advance(frame.time, shift);
    track.carried = shift.has_value();
    track.travel = track.travel + shift.value_or(Point{});
  }
}

/// The other moving things that overlap a track.
std::vector<Box> Tracker::passers(const Track& track) const {
  std::vector<Box> boxes;
  for (const Track& other : tracks_) {
    if (&other == &track || !other.moved || other.rest || now_ - other.seen > tentative_gap) continue;
    if (intersection(other.box(), track.box()).area() > 0) boxes.push_back(other.box());
  }
  return boxes;
}

void Tracker::begin_rest(Track& track) {
  track.rest = Rest{track.box(), pattern_of(frame_, track.box()), now_};
  track.misses = 0;
}

void Tracker::watch_rest(Track& track, const Foreground& foreground) {
  Rest& rest = *track.rest;
  std::vector<Box> others = passers(track);
  const bool hidden =
      std::ranges::any_of(others, [&](const Box& other) { return share_inside(rest.box, other) > 0.15F; });
  const bool stirring = foreground.share(rest.box) > 0;
  if (stirring || now_ - rest.checked >= rest_check_interval) {
    const Pattern pattern = pattern_of(frame_, rest.box);
    const float similarity = likeness(pattern, rest.pattern);
    rest.intact = similarity > intact_likeness;
    rest.checked = now_;
    if (rest.intact && !stirring && others.empty()) rest.pattern = pattern;  // Daylight shifts over the hours.
  }
  const bool denied = track.labelled() && track.misses >= max_rest_misses && !(rest.detected && track.moved);
  if ((rest.intact || hidden) && !denied) track.seen = now_;

  for (Box& other : others) other = other.grown(0.15F * other.scale());
  if (!rest.intact && foreground.share(rest.box, others) > 1.5F * min_foreground) {
    track.rest.reset();
    track.pause_began = now_;
    if (!track.moved) track.travel = {};
  }
}

void Tracker::accept(const DetectionResult& result) {
  const LoopSettings& loop = result.loop == Loop::region ? settings_.region : settings_.sweep;
  std::vector<Candidate> candidates;
  for (std::size_t i = 0; i < result.detections.size(); ++i) {
    const Detection& detection = result.detections[i];
    if (detection.score < loop.min_score || !(detection.box.area() > 0) ||
        !std::ranges::contains(settings_.labels, detection.label))
      continue;
    candidates.push_back({detection, i < result.looks.size() ? std::optional(result.looks[i]) : std::nullopt,
                          detection.score >= loop.label_score});
  }
  std::ranges::stable_sort(candidates, std::greater(),
                           [](const Candidate& candidate) { return candidate.detection.score; });
  candidates.resize(std::min(candidates.size(), max_tracks));

  const auto matches = match_detections(tracks_, candidates, result.time);
  for (Track& track : tracks_) {
    const BoxFilter* then = track.path.at(result.time);
    if (then == nullptr || result.time < track.searched) continue;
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
  track.path.fit_detection(time, box, candidate.strong ? 0.06F : 0.12F);
  track.seen = std::max(track.seen, time);
  track.misses = 0;
  vote(track, candidate.detection);
  if (!candidate.strong) return;

  if (!track.first_detection) track.first_detection = box;
  // A thing at rest can be taken for moving only by creeping well away. Any other must show it in its pixels too.
  const float needed = track.rest ? box.scale() : min_travel(box, 0.15F);
  const bool flowed = track.rest || !foreground_ || length(track.travel) > needed / 2;
  if (flowed && rigid_distance(*track.first_detection, box) > needed) track.moved = true;

  if (!passers(track).empty() && track.colours) return;  // The box may show a part of another thing.
  if (candidate.look) {
    Colours colours = candidate.look->colours;
    if (track.colours)
      std::ranges::transform(*track.colours, colours, colours.begin(),
                             [](float old, float fresh) { return std::lerp(old, fresh, 0.2F); });
    track.colours = colours;
  }
  if (track.rest) {
    // The light may have changed past recognition. A late result cannot say so: the thing may have left since.
    if (!track.rest->intact && now_ - time < tentative_gap) begin_rest(track);
    track.rest->detected = true;
  }
}

void Tracker::start_detected(const Candidate& candidate, MediaTime time) {
  const Box& box = candidate.detection.box;
  const Track* host = nullptr;
  float host_share = 0.3F;
  for (const Track& track : tracks_) {
    const BoxFilter* then = track.path.at(time);
    const Box other = then != nullptr ? then->box() : track.origin;
    const bool same_label = track.label == candidate.detection.label;
    const bool nested = std::max(share_inside(box, other), share_inside(other, box)) > 0.8F;
    if (track.labelled() && (iou(box, other) > 0.55F || (same_label && nested))) return;
    const float share = share_inside(box, other.grown(other.scale()));
    if (then != nullptr && !track.rest && share + iou(box, other) > host_share) {
      host = &track;
      host_share = share + iou(box, other);
    }
  }

  const bool late = now_ - time > shown_unseen;
  if (late && !candidate.still() && host == nullptr) return;  // Nothing tells where it has gone since.
  const bool borrows = host != nullptr && !candidate.still() && time < now_;
  Trajectory path = borrows ? host->path.branch(time, box) : Trajectory(time, box, Trajectory::Source::detection);
  if (!borrows && time < now_) path.advance(now_, std::nullopt);
  // A late box may have been carried off the thing, or onto one that has a track already.
  const Box here = path.now().box();
  if (late && foreground_ && candidate.still() == (foreground_->share(here) > min_foreground)) return;
  if (late && std::ranges::any_of(tracks_, [&](const Track& track) { return iou(track.box(), here) > 0.5F; })) return;

  Track* track = start(std::move(path), box, time);
  if (track == nullptr) return;
  track->first_detection = box;
  if (candidate.look) track->colours = candidate.look->colours;
  vote(*track, candidate.detection);
  if (candidate.still() && foreground_) begin_rest(*track);
}

/// When the tracker is full, a new thing takes the place of the oldest one at rest; one that never moved goes first.
Track* Tracker::start(Trajectory path, const Box& origin, MediaTime time) {
  if (tracks_.size() >= max_tracks) {
    const auto spare =
        std::ranges::min_element(tracks_, {}, [](const Track& track) { return std::pair(!track.rest, track.moved); });
    if (!spare->rest) return nullptr;
    tracks_.erase(spare);
  }
  tracks_.push_back({.id = next_id_++,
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
  const Box box = track.box();
  if (track.rest || track.seen != now_ || (!track.labelled() && now_ - track.born < unknown_min_age)) return false;
  const float needed = min_travel(box, track.labelled() ? 0.3F : 0.6F);
  if (length(track.travel) < needed || length(box.centre() - track.origin.centre()) < needed) return false;
  if (track.labelled()) return track.misses == 0 && foreground_->share(box, passers(track)) > 2 * min_foreground;
  return std::ranges::none_of(tracks_, [&](const Track& other) {
    return &other != &track && (other.moved || other.labelled()) && share_inside(box, other.box()) > 0.6F;
  });
}

bool Tracker::is_wanted(const Track& track) const {
  if (!has_model_) return true;
  if (track.labelled() && track.votes.at(track.label) >= min_votes) return true;
  return std::ranges::contains(settings_.labels, unknown_label) &&
         (track.misses >= 2 || now_ - track.born > model_patience);
}

bool Tracker::is_over(const Track& track) const {
  const Duration unseen = now_ - track.seen;
  const Box box = track.box();
  const bool leaving = !track.rest && share_inside(box, whole_picture) < 0.6F;
  const Duration gap = settings_.tracker.max_gap;
  if (leaving) return unseen > Duration{} && (unseen > tentative_gap || share_inside(box, whole_picture) < 0.3F);
  if (track.moved || track.rest) return unseen > gap;
  return unseen > std::min(gap, track.labelled() ? shown_unseen : tentative_gap);
}

void Tracker::review() {
  for (Track& track : tracks_) {
    track.moved = track.moved || has_travelled(track);
    track.confirmed = track.confirmed || (track.moved && !track.ended && is_wanted(track));
  }
  std::erase_if(tracks_, [&](const Track& track) { return track.ended || is_over(track); });
}

std::vector<TrackReport> Tracker::report() const {
  std::vector<TrackReport> reports;
  for (const Track& track : tracks_) {
    const Box box = intersection(track.box(), whole_picture);
    const TrackView view{track.id, track.labelled() ? track.label : std::string(unknown_label), track.score, box,
                         track.confirmed};
    reports.push_back({view, intersection(track.origin, whole_picture).foot(),
                       box.area() > 0 && now_ - track.seen <= shown_unseen, now_ - track.seen <= tentative_gap});
  }
  return reports;
}

std::vector<Box> Tracker::targets() const {
  std::vector<const Track*> due;
  for (const Track& track : tracks_) {
    const auto interval = search_interval(track);
    if (interval && now_ - track.searched >= *interval) due.push_back(&track);
  }
  // A thing that has never been searched for comes first.
  std::ranges::stable_sort(
      due, {}, [](const Track* track) { return std::pair(track->labelled() || track->misses > 0, track->searched); });
  std::vector<Box> boxes;
  for (const Track* track : due) {
    const Box box = intersection(track->box(), whole_picture);
    if (box.area() > 0) boxes.push_back(box);
  }
  boxes.insert(boxes.end(), crowded_.begin(), crowded_.end());
  return boxes;
}

}  // namespace watchword::vision
