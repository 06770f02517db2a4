#include "vision/track/track.hpp"

#include <algorithm>

namespace watchword::vision {
namespace {

using namespace std::chrono_literals;

constexpr Duration shown_unseen = 600ms;
constexpr Duration shown_hidden = 1200ms;
constexpr int established_hits = 4;
constexpr int max_shown_misses = 3;
constexpr int max_moving_misses = 2;
constexpr int max_resting_misses = 10;

}  // namespace

void Track::vote(const Detection& detection) {
  constexpr float fading = 0.95F;
  constexpr float loyalty = 1.5F;  // The label does not flicker between two close rivals.
  ++hits;
  for (auto& [name, weight] : votes) weight *= fading;
  const float weight = votes[detection.label] += detection.score;
  if (!labelled() || weight > loyalty * votes[label]) label = detection.label;
  if (label == detection.label) score = score == 0 ? detection.score : std::lerp(score, detection.score, 0.3F);
}

void Track::learn_colours(const Colours& fresh) {
  if (!colours) colours = fresh;
  for (std::size_t i = 0; i < fresh.size(); ++i) (*colours)[i] = std::lerp((*colours)[i], fresh[i], 0.2F);
}

bool Track::is_slipping_behind(float fill, float seconds) {
  constexpr float memory_seconds = 2;
  const bool slipping = fill < 0.75F * usual_fill;
  usual_fill = std::lerp(usual_fill, fill, fill > usual_fill ? 0.5F : std::min(1.0F, seconds / memory_seconds));
  return slipping;
}

bool Track::denied() const {
  if (!labelled()) return false;
  if (!rest) return misses >= max_moving_misses;
  return misses >= max_resting_misses && !(active && rest->confirmed());
}

std::optional<Duration> Track::search_interval(bool alone) const {
  if (rest) {
    if (!active) return std::nullopt;
    if (!rest->intact()) return 0s;
    return rest->confirmed() || misses >= max_resting_misses ? std::nullopt : std::optional<Duration>(1s);
  }
  // Its pixels carry it well while it has a whole box, and best while nothing is near.
  if (confirmed && labelled() && carried && misses == 0 && !touches_border(box())) return alone ? 400ms : 0ms;
  // Motion that the model cannot name, such as a tree's, should not keep it busy.
  if (labelled() || misses < (active ? 8 : 3)) return 0s;
  return active ? 1s : 3s;
}

bool Track::is_leaving() const {
  const Box place = box();
  const Point velocity = path.now().velocity();
  const float slow = 0.1F * place.scale();
  return (place.left < 0.01F && velocity.x < -slow) || (place.right() > 0.99F && velocity.x > slow);
}

bool Track::shown(MediaTime now) const {
  const float inside = share_inside(box(), whole_picture);
  if (inside <= 0 || (is_leaving() && (misses > 0 || inside < 0.4F))) return false;
  if (passed && hits >= established_hits && now - detected < shown_hidden) return true;
  return seen == now || (now - seen <= shown_unseen && misses < max_shown_misses);
}

bool Track::over(MediaTime now, Duration max_gap) const {
  if (ended || (labelled() && misses >= 2 && is_leaving())) return true;
  if (seen >= now) return false;
  const Duration unseen = now - seen;
  // One that has left must not linger, or it would take over the next to come in there.
  const float inside = share_inside(box(), whole_picture);
  if (!rest && (inside < 0.3F || (inside < 0.6F && unseen > fresh_sighting))) return true;
  // The time that it spends behind another thing hardly counts.
  if (active && !rest && hidden > seen && unseen < 3 * max_gap) return now - hidden > max_gap / 2 && unseen > max_gap;
  if (active || rest) return unseen > max_gap;
  return misses >= max_moving_misses || unseen > std::min(max_gap, labelled() ? shown_unseen : fresh_sighting);
}

}  // namespace watchword::vision
