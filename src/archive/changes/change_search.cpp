#include "archive/changes/change_search.hpp"

#include "archive/changes/spans.hpp"

namespace watchword::archive {
namespace {

class ChangeSearch {
 public:
  ChangeSearch(const ChangeQuestion& question, const ReadLooks& read)
      : question_(question), spans_(question.spans), read_(read), hold_(question.hold) {}

  ChangeAnswer run(const SearchProgress& progress) && {
    answer_.searched_until = question_.range.to;
    const std::vector<UtcTime> times = sample_times();
    std::optional<Look> state;
    UtcTime clear_at = question_.range.from;
    Span longest_unseen{};
    for (std::size_t index = 0; index < times.size(); ++index) {
      if (is_spent() || !progress(static_cast<double>(index) / static_cast<double>(times.size()))) {
        answer_.searched_until = clear_at;
        break;
      }
      recent_.clear();
      // The ends must be exact, or a change just inside them would be missed.
      const bool is_end = index == 0 || index + 1 == times.size();
      const std::optional<Look> look = lasting_look(times[index], is_end ? Span() : hold_ / 4, state);
      if (!look || (state && look->time <= state->time)) continue;
      if (state && !alike(*state, *look)) bisect(*state, *look);
      // What was left of this stretch has not been searched.
      if (is_spent()) {
        answer_.searched_until = clear_at;
        break;
      }
      longest_unseen = std::max(longest_unseen, footage_in({clear_at, look->time}));
      clear_at = std::clamp(look->time, clear_at, question_.range.to);
      state = look;
    }
    if (state) answer_.shortest_stay = std::max(longest_unseen, footage_in({clear_at, answer_.searched_until})) + hold_;
    return std::move(answer_);
  }

 private:
  using Span = UtcTime::duration;
  enum class Side { before, after, neither };

  static constexpr Span tick{1};
  static constexpr int even_samples = 288;
  static constexpr std::size_t most_hints = 200;

  bool is_spent() const {
    return answer_.pictures >= ChangeAnswer::most_pictures || answer_.changes.size() >= ChangeAnswer::most_changes;
  }

  Span footage_in(TimeRange range) const { return length_of(spans_within(spans_, range)); }

  /// Evenly over the footage, at the start of each stretch of it, and at the hints.
  std::vector<UtcTime> sample_times() const {
    const std::vector<TimeRange> spans = spans_within(spans_, question_.range);
    if (spans.empty()) return {};
    const Span length = length_of(spans);
    std::vector<UtcTime> times{spans.back().to - tick};
    for (Span at{}; at < length; at += std::max(hold_ / 2, length / even_samples))
      times.push_back(time_into(spans, at));
    const auto add_some = [&](const std::vector<UtcTime>& all) {
      const std::size_t count = std::min(all.size(), most_hints);
      for (std::size_t index = 0; index < count; ++index) times.push_back(all[index * all.size() / count]);
    };
    std::vector<UtcTime> starts;
    std::ranges::transform(spans, std::back_inserter(starts), &TimeRange::from);
    add_some(starts);
    std::vector<UtcTime> hints;
    std::ranges::copy_if(question_.hints, std::back_inserter(hints),
                         [&](UtcTime time) { return !spans_within(spans, {time, time + tick}).empty(); });
    add_some(hints);
    std::ranges::sort(times);
    times.erase(std::ranges::unique(times).begin(), times.end());
    return times;
  }

  std::optional<Look> look_at(UtcTime time, Span slack) {
    if (const auto known = recent_.find({time, slack}); known != recent_.end()) return known->second;
    if (is_spent()) return std::nullopt;
    ++answer_.pictures;
    const std::vector<Look> looks = read_({&time, 1}, slack);
    return recent_[{time, slack}] = looks.empty() || looks[0].is_blank() ? std::nullopt : std::optional(looks[0]);
  }

  /// That far from a time or, in a gap, just beyond it.
  std::optional<Look> look_beside(UtcTime time, Span offset) {
    time += offset;
    const auto next = std::ranges::upper_bound(spans_, time, {}, &TimeRange::to);
    if (next != spans_.end() && next->from <= time) return look_at(time, hold_ / 8);
    if (offset > Span()) return next == spans_.end() ? std::nullopt : look_at(next->from, {});
    return next == spans_.begin() ? std::nullopt : look_at(std::prev(next)->to - tick, {});
  }

  /// Whether the spot looks so for the whole hold, before this picture or after it.
  bool lasts(const Look& look, UtcTime time) {
    const auto recurs = [&](int halves) {
      const auto other = look_beside(time, hold_ * halves / 2);
      return other && alike(look, *other);
    };
    return recurs(1) ? recurs(2) || recurs(-1) || recurs(3) : recurs(-1) && (recurs(-2) || recurs(-3));
  }

  /// Where the footage begins or ends, nothing can tell what lasts. What keeps still there has to do.
  bool is_still_at_edge(const Look& look, UtcTime time) {
    const bool first = time == spans_.front().from;
    if (!first && time != spans_.back().to - tick) return false;
    const Span reach = std::min<Span>(std::chrono::seconds(3), hold_ / 2);
    const UtcTime inside = first ? time + reach : time - reach;
    const auto other = footage_in({inside, inside + tick}) > Span() ? look_at(inside, {}) : std::nullopt;
    return other && alike(look, *other);
  }

  /// A picture from about then in which nobody hides the spot. One that is like `known` needs no further proof.
  std::optional<Look> lasting_look(UtcTime time, Span slack, const std::optional<Look>& known) {
    const auto is_good = [&](const std::optional<Look>& look, UtcTime at) {
      return look && ((known && alike(*known, *look)) || lasts(*look, at));
    };
    const std::optional<Look> look = look_at(time, slack);
    if (!look || is_good(look, time) || is_still_at_edge(*look, time)) return look;
    for (const Span offset : {hold_ / 2, -hold_ / 2, hold_, -hold_}) {
      if (const auto other = look_beside(time, offset); is_good(other, time + offset)) return other;
    }
    return std::nullopt;
  }

  static Side side_of(const Look& look, const Look& before, const Look& after) {
    const float from_before = difference(look, before);
    const float from_after = difference(look, after);
    if (std::min(from_before, from_after) >= least_change) return Side::neither;
    return from_before <= from_after ? Side::before : Side::after;
  }

  /// Both looks last, and they differ.
  void bisect(const Look& first, const Look& last) {
    std::vector<std::pair<Look, Look>> stretches{{first, last}};
    while (!stretches.empty() && !is_spent()) {
      const auto [before, after] = stretches.back();
      stretches.pop_back();
      Look early = before;
      Look late = after;
      if (const std::optional<Look> third = narrow(early, late, before, after)) {
        stretches.emplace_back(*third, after);
        stretches.emplace_back(before, *third);
      } else if (!alike(early, late)) {  // Or else it came about slowly, as a shadow does.
        const std::vector<Look> looks = refine(early, late, before, after);
        // A change of exposure that comes with a visitor is over by the next sample.
        judge(early, late, looks, light_differs(early, late) && light_differs(before, after));
      }
    }
  }

  /// Moves `early` and `late` together over keyframes. Gives a third lasting look, if it meets one between them.
  std::optional<Look> narrow(Look& early, Look& late, const Look& before, const Look& after) {
    for (bool moved = true; std::exchange(moved, false);) {
      const std::vector<TimeRange> spans = spans_within(spans_, {early.time, late.time});
      const Span length = length_of(spans);
      if (length <= std::chrono::seconds(2)) break;
      // Where someone hides the spot in the middle, another picture may do.
      for (const int sixteenths : {8, 6, 10, 4, 12, 2, 14, 1, 15}) {
        const UtcTime time = time_into(spans, length * sixteenths / 16);
        const auto look = look_at(time, std::max<Span>(length / 16, std::chrono::seconds(6)));
        if (!look || look->time <= early.time || look->time >= late.time) continue;
        const Side side = side_of(*look, before, after);
        if (side == Side::neither && lasts(*look, look->time)) return look;
        if (side == Side::neither) continue;
        (side == Side::before ? early : late) = *look;
        moved = true;
        break;
      }
    }
    return std::nullopt;
  }

  /// The same over the pictures between two keyframes, which it gives.
  std::vector<Look> refine(Look& early, Look& late, const Look& before, const Look& after) {
    constexpr Span spacing{250};
    const std::vector<TimeRange> spans = spans_within(spans_, {early.time + tick, late.time});
    const Span length = length_of(spans);
    if (length > std::chrono::minutes(2)) return {};
    std::vector<UtcTime> times;
    for (Span at = spacing; at < length; at += spacing) times.push_back(time_into(spans, at));
    answer_.pictures += static_cast<int>(times.size());
    std::optional<Look> first_after;
    std::vector<Look> looks = read_(times, {});
    for (const Look& look : looks) {
      const Side side = look.is_blank() ? Side::neither : side_of(look, before, after);
      if (side == Side::after && !first_after) first_after = look;
      if (side != Side::before) continue;
      early = look;
      first_after.reset();
    }
    late = first_after.value_or(late);
    return looks;
  }

  /// Between the clear pictures, those in which enough of the spot shows narrow the time further.
  static TimeRange glimpsed(const Look& early, const Look& late, std::span<const Look> looks) {
    const auto shows = [](float own, float other) { return own >= 0.4F && own >= 2.5F * other; };
    TimeRange between{early.time, late.time};
    for (const Look& look : looks) {
      if (look.time <= early.time || look.time >= late.time) continue;
      const float old_share = share_like(look, early, late);
      const float new_share = share_like(look, late, early);
      if (shows(old_share, new_share)) between = {look.time, late.time};
      if (shows(new_share, old_share)) between.to = std::min(between.to, look.time);
    }
    return between;
  }

  /// Whether the spot is soon as it was, or was as it became just before.
  bool is_undone(const Look& early, const Look& late) {
    int against = 0;
    for (int eighths = 1; eighths <= 10; ++eighths) {
      const auto earlier = look_beside(early.time, -hold_ * eighths / 8);
      const auto later = look_beside(late.time, hold_ * eighths / 8);
      against += earlier && side_of(*earlier, early, late) == Side::after ? 1 : 0;
      against += later && side_of(*later, early, late) == Side::before ? 1 : 0;
    }
    return against >= 2;
  }

  void judge(const Look& early, const Look& late, std::span<const Look> looks, bool relit) {
    const Span apart = late.time - early.time;
    const bool in_gap = apart - footage_in({early.time, late.time}) > std::chrono::seconds(1);
    const bool at_once = apart < std::chrono::seconds(10);
    if ((relit && at_once) || only_shade_differs(early, late) || is_undone(early, late)) return;

    const auto [from, to] = glimpsed(early, late, looks);
    const UtcTime time = in_gap ? late.time : from + (to - from) / 2;
    if (late.time < question_.range.from || early.time >= question_.range.to) return;
    const bool brief = early.time - hold_ < spans_.front().from || late.time + hold_ > spans_.back().to;
    const Doubt doubt = relit                       ? Doubt::light
                        : view_differs(early, late) ? Doubt::view
                        : brief                     ? Doubt::brief
                                                    : Doubt::none;
    answer_.changes.push_back({time, early.time, late.time, late.box, in_gap, doubt});
  }

  const ChangeQuestion& question_;
  const std::vector<TimeRange>& spans_;
  const ReadLooks& read_;
  const Span hold_;
  std::map<std::pair<UtcTime, Span>, std::optional<Look>> recent_;  ///< Those read for the sample in hand.
  ChangeAnswer answer_;
};

}  // namespace

ChangeAnswer find_changes(const ChangeQuestion& question, const ReadLooks& read, const SearchProgress& progress) {
  return ChangeSearch(question, read).run(progress);
}

}  // namespace watchword::archive
