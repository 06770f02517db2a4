#include "events/grouping.hpp"

namespace watchword::events {
namespace {

constexpr UtcTime::duration instant(1);
/// Those who arrive within this time of an alert came with it. It bounds how long one visitor can hide the next.
constexpr std::chrono::minutes company_time(1);
/// A visit that the stream's end cut short waits this long for the camera, or the server, to come back.
constexpr std::chrono::minutes longest_interruption(2);
/// Sightings come once a second, so one that is this recent says that its track is still there.
constexpr std::chrono::milliseconds sighting_age(1500);

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (!name.empty() && !std::ranges::contains(names, name)) names.push_back(name);
}

Visitor* find_visitor(Visit& visit, std::int64_t track) {
  const auto found = std::ranges::find(visit.visitors, track, &Visitor::track);
  return found == visit.visitors.end() ? nullptr : &*found;
}

/// One sign, among the visits round its time.
class Placement {
 public:
  Placement(std::list<Visit>& visits, const Sign& sign, const Grouping& grouping)
      : visits_(visits),
        sign_(sign),
        event_(sign.event),
        is_alerting_(grouping.is_alerting),
        gap_(std::chrono::ceil<UtcTime::duration>(grouping.limits.gap)),
        max_length_(std::chrono::ceil<UtcTime::duration>(grouping.limits.max_length)),
        after_(std::ranges::upper_bound(visits, event_.time, {}, &Visit::start)),
        before_(after_ == visits.begin() ? nullptr : &*std::prev(after_)) {}

  Visit* place() {
    Visit* visit = nearest();
    if (event_.subject() == Subject::connection && !sign_.is_sighting) return visit ? resume(*visit) : nullptr;
    const Visitor* known = visit != nullptr && event_.track ? find_visitor(*visit, event_.track->id) : nullptr;
    std::optional<Visitor> visitor = updated_visitor(known);
    const bool alerting = visitor ? visitor->alerting : is_alerting_(event_, nullptr);
    if (!is_active()) {
      if (known == nullptr || is_too_long(*visit)) return nullptr;
    } else if (visit == nullptr || must_cut(*visit, known, alerting)) {
      visit = &open();
      if (visitor) visitor = updated_visitor(nullptr);
    }
    if (visitor) admit(*visit, *visitor);
    extend(*visit, alerting);
    return visit;
  }

 private:
  /// Only these open a visit. Leaving, or staying as one was, merely keeps one going.
  bool is_active() const {
    if (sign_.is_sighting) return !event_.track->still;
    return info(event_.type).edge != Edge::ends && event_.type != Type::zone_dwell;
  }

  Visit* nearest() const {
    // Events come late, words most of all. A track that is late joins those that were confirmed sooner.
    if (after_ != visits_.end()) {
      const bool within_before = before_ != nullptr && event_.time <= before_->end;
      if (after_->start - event_.end() <= gap_ && (event_.track || !within_before)) return &*after_;
    }
    return before_ != nullptr && event_.time <= before_->quiet_until ? before_ : nullptr;
  }

  std::list<Visit>::iterator place_of(const Visit& visit) const {
    return std::ranges::find(visits_, &visit, [](const Visit& each) { return &each; });
  }

  bool is_too_long(const Visit& visit) const { return event_.time >= visit.start + max_length_; }

  bool must_cut(const Visit& visit, const Visitor* known, bool alerting) const {
    // What comes late for a visit that another has followed is no reason for a third.
    if (event_.time <= visit.start || (after_ != visits_.end() && event_.time <= visit.end)) return false;
    if (is_too_long(visit)) return true;
    if (!event_.track) return false;
    if (known == nullptr && visit.visitors.size() >= Visit::most_visitors) return true;
    if (!alerting || (known != nullptr && known->alerting) || event_.time <= visit.admits_until) return false;
    // With nobody else in sight, a new track is as likely the same person, whom the tracker had lost.
    return visit.severity == Severity::activity || std::ranges::any_of(visit.visitors, [&](const Visitor& other) {
             return other.alerting && other.seen.to >= event_.time - sighting_age;
           });
  }

  std::optional<Visitor> updated_visitor(const Visitor* known) const {
    if (!event_.track) return std::nullopt;
    Visitor visitor = known != nullptr ? *known : Visitor{.track = event_.track->id, .seen = {event_.time}};
    visitor.label = event_.track->label;
    visitor.seen.to = std::max(visitor.seen.to, event_.time);
    for (const std::string& zone : sign_.zones) add_once(visitor.zones, zone);
    add_once(visitor.zones, event_.zone);
    add_once(visitor.lines, event_.line);
    visitor.alerting = visitor.alerting || is_alerting_(event_, &visitor);
    return visitor;
  }

  Visit& open() {
    UtcTime start = event_.time;
    if (before_ != nullptr) {
      start = std::max(start, before_->start + instant);
      if (before_->lasts) ++before_->revision;
      before_->lasts = false;
      before_->end = std::min(before_->end, start - instant);
      before_->quiet_until = std::min(before_->quiet_until, start - instant);
    }
    return *visits_.insert(after_, {.camera = event_.camera,
                                    .start = start,
                                    .end = start,
                                    .picture = {.time = event_.end()},
                                    .revision = 1,
                                    .admits_until = start + company_time});
  }

  void admit(Visit& visit, Visitor visitor) const {
    if (Visitor* known = find_visitor(visit, visitor.track)) {
      if (known->label != visitor.label || known->zones != visitor.zones || known->lines != visitor.lines ||
          known->alerting != visitor.alerting)
        ++visit.revision;
      *known = std::move(visitor);
      return;
    }
    if (visit.visitors.size() >= Visit::most_visitors) return;
    const auto place = place_of(visit);
    const Visitor* earlier = place == visits_.begin() ? nullptr : find_visitor(*std::prev(place), visitor.track);
    if (earlier != nullptr && earlier->alerting)
      visitor.absence = std::max(event_.time - earlier->seen.to, UtcTime::duration());
    visit.visitors.push_back(std::move(visitor));
    ++visit.revision;
  }

  void extend(Visit& visit, bool alerting) const {
    const auto next = std::next(place_of(visit));
    const bool followed = next != visits_.end();
    const UtcTime limit = followed ? next->start - instant : visit.start + Visit::longest;
    if (event_.time < visit.start)
      visit.start = before_ == nullptr ? event_.time : std::clamp(before_->end + instant, event_.time, visit.start);
    const bool is_newest = event_.time >= visit.end - sighting_age;
    visit.end = std::min(std::max(visit.end, event_.end()), limit);
    if (is_newest && event_.track) visit.interrupted = event_.cut_short;
    if (visit.interrupted) visit.admits_until = std::max(visit.admits_until, visit.end + gap_);
    const UtcTime quiet_until = visit.end + (visit.interrupted ? longest_interruption : gap_);
    if (is_newest) visit.quiet_until = std::min(quiet_until, limit);
    if (is_newest && !followed && !std::exchange(visit.lasts, true)) ++visit.revision;

    if (alerting && std::exchange(visit.severity, Severity::alert) != Severity::alert) {
      visit.admits_until = std::max(visit.admits_until, event_.time + company_time);
      ++visit.revision;
    }
    if (!event_.track) note_text(visit);
    offer_picture(visit, alerting);
  }

  void note_text(Visit& visit) const {
    auto& names = event_.type == Type::trigger ? visit.triggers : visit.watchwords;
    if (event_.type != Type::speech && names.size() < Visit::most_triggers) add_once(names, event_.text);
    ++visit.revision;
  }

  /// The one who made it an alert comes first, then a whole frame before a mere moment, then the clearer sight.
  void offer_picture(Visit& visit, bool alerting) const {
    constexpr float worthwhile_gain = 0.02F;
    const bool has_thumbnail = !sign_.is_sighting && event_.has_thumbnail && event_.type != Type::object_end;
    if (!event_.portrait && !has_thumbnail) return;
    const float tier = (event_.track ? (alerting ? 8.0F : 4.0F) : 0.0F) + (event_.portrait ? 2.0F : 0.0F);
    const float rank = tier + (event_.portrait ? event_.portrait->quality : picture_quality(event_.track));
    if (rank <= visit.picture.rank + worthwhile_gain) return;
    visit.picture = {event_.portrait ? event_.portrait->time : event_.time, rank,
                     has_thumbnail ? event_.id : visit.picture.event, event_.portrait != nullptr};
    ++visit.revision;
  }

  /// Whoever is there when the camera is back has a new track, and is no new visitor.
  Visit* resume(Visit& visit) const {
    if (event_.type != Type::camera_online || event_.time < visit.end) return nullptr;
    if (std::exchange(visit.interrupted, false)) visit.quiet_until = event_.time + gap_;
    visit.admits_until = std::max(visit.admits_until, event_.time + gap_);
    return &visit;
  }

  std::list<Visit>& visits_;
  const Sign& sign_;
  const Event& event_;
  const IsAlerting& is_alerting_;
  const UtcTime::duration gap_;
  const UtcTime::duration max_length_;
  const std::list<Visit>::iterator after_;
  Visit* const before_;
};

}  // namespace

bool is_usually_alerting(const Event& event, const Visitor* visitor) {
  return visitor != nullptr ? visitor->label == "person" : event.type != Type::speech;
}

bool Sign::matters() const {
  // A person who sits on the steps is still visiting, and a parked car is not.
  if (event.track) return !event.track->still || event.track->label == "person";
  return !is_sighting &&
         (event.subject() == Subject::words || event.type == Type::trigger || event.type == Type::camera_online);
}

Visit* group(std::list<Visit>& visits, const Sign& sign, const Grouping& grouping) {
  return sign.matters() ? Placement(visits, sign, grouping).place() : nullptr;
}

}  // namespace watchword::events
