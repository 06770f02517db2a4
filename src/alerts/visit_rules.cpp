#include "alerts/visit_rules.hpp"

#include <cmath>

#include "alerts/rules.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace watchword::alerts {
namespace {

/// Presses of a doorbell that are closer than this are one ring.
constexpr std::chrono::seconds ring_length(15);

/// One reason for a rule to tell of a visit.
struct Cause {
  std::string name;
  events::Type type;
  UtcTime time;
  const events::Visitor* visitor = nullptr;
};

Json record_of(const store::VisitRecords& records, const std::string& name) {
  const auto found = records.find(name);
  const Json record = found == records.end() ? Json() : Json::parse(found->second, nullptr, false);
  return record.is_object() ? record : Json::object();
}

bool shares_name(const std::vector<std::string>& some, const std::vector<std::string>& others) {
  return std::ranges::find_first_of(some, others) != some.end();
}

std::vector<Cause> causes_of(const config::AlertRule& rule, const events::Visit& visit, UtcTime last_trigger) {
  const bool anywhere = rule.zones.empty() && rule.lines.empty();
  const bool picks_visitors = !anywhere || !rule.labels.empty();
  std::vector<Cause> causes;
  for (const events::Visitor& visitor : visit.visitors) {
    // A rule that names a mode such as Home would otherwise find no alerts in it.
    const bool usual = visitor.alerting || (!rule.modes.empty() && visitor.label == "person");
    const bool picked = (rule.labels.empty() || has_label(rule.labels, visitor.label)) &&
                        (anywhere || shares_name(visitor.zones, rule.zones) || shares_name(visitor.lines, rule.lines));
    if (picks_visitors ? picked : usual)
      causes.push_back({formatted("track {}", visitor.track), events::Type::object_start, visitor.seen.to, &visitor});
  }
  if (!rule.phrases.empty()) {
    if (picks_visitors && causes.empty()) return {};
    causes.clear();
    for (const std::string& phrase : rule.phrases) {
      const auto holds_it = [&](const std::string& text) { return holds_phrase({phrase}, text); };
      if (holds_it(visit.text) || std::ranges::any_of(visit.watchwords, holds_it))
        causes.push_back({"phrase " + phrase, events::Type::watchword, visit.end});
    }
  } else if (!picks_visitors) {
    if (!visit.triggers.empty())
      causes.push_back({formatted("trigger {}", to_epoch_ms(last_trigger)), events::Type::trigger, last_trigger});
    for (const std::string& word : visit.watchwords)
      causes.push_back({"watchword " + word, events::Type::watchword, visit.end});
  }
  return causes;
}

/// A rank is an even tier, plus the sight's quality.
bool is_clearly_better(float rank, float before, float gain) {
  const float tier = 2 * std::floor(before / 2);
  return before < 0 ? rank >= 0 : rank >= tier + 2 || rank - tier > (gain * (before - tier)) + 0.02F;
}

/// One revision of one visit.
class Judgement {
 public:
  Judgement(const Situation& situation, const events::Visit& visit, const VisitPast& past)
      : situation_(situation), state_(*situation.state), visit_(visit), past_(past) {}

  VisitNews give() && {
    auto rules = situation_.rules_for(config::visit_type, visit_.camera);
    std::erase_if(rules, [&](const auto& rule) { return !fires(rule.first, *rule.second); });
    for (const Receiver& receiver : situation_.receivers) {
      if (!receiver.may_hear(visit_.camera, false)) continue;
      const auto rule = std::ranges::find_if(
          rules, [&](const auto& each) { return receiver.is_served_by(each.first, *each.second); });
      if (past_.records.contains(receiver.name)) {
        if (receiver.takes_updates) update(receiver);
      } else if (rule != rules.end()) {
        send(receiver, {{"rule", rule->first}, {"sent", 0}}, false);
      }
    }
    return std::move(news_);
  }

 private:
  /// Each cause is judged once, so one that came during a snooze or at home is not told of when that ends. The record
  /// says of each whether the rule has told of it, in this visit or in those that led up to it.
  bool fires(const std::string& name, const config::AlertRule& rule) {
    const std::string key = " rule " + name;
    const Json before = record_of(past_.records_before, key).value("causes", Json::object());
    const Json stored = record_of(past_.records, key);
    Json record = stored;
    bool fresh = false;
    bool going_on = false;
    for (const Cause& cause : causes_of(rule, visit_, past_.last_trigger)) {
      if (!cause.visitor && record.value("fired", false)) continue;
      if (record["causes"].contains(cause.name) || record["causes"].size() >= 2 * events::Visit::most_visitors)
        continue;
      const bool allowed = !state_.is_snoozed(visit_.camera) &&
                           mode_allows(rule, cause.type, state_.mode.name, state_.settings()) &&
                           is_on_schedule(rule, cause.time, situation_.alerts().time_zone);
      const bool same = cause.visitor != nullptr && cause.visitor->absence && *cause.visitor->absence < rule.cooldown &&
                        before.value(cause.name, false);
      record["causes"][cause.name] = allowed || same;
      fresh |= allowed && !same;
      going_on |= allowed && same;
    }
    if (fresh && !record.value("fired", false)) news_.fired.push_back(name);
    if (fresh) record["fired"] = true;
    if (going_on && !fresh && stored.empty()) news_.suppressed.push_back(name);
    if (record != stored) news_.records[key] = json_text(record);
    return fresh;
  }

  /// The words themselves are not kept here, since they have a retention of their own.
  std::string words_digest() const { return sha256(visit_.text + json_text(visit_.watchwords)).substr(0, 8); }

  void update(const Receiver& receiver) {
    Json record = record_of(past_.records, receiver.name);
    if (state_.is_snoozed(visit_.camera)) {
      // What rings meanwhile must not be heard when the snooze ends.
      record["rang"] = to_epoch_ms(past_.last_trigger);
      if (!visit_.watchwords.empty()) record["called"] = true;
      news_.records[receiver.name] = json_text(record);
      return;
    }
    const auto spend = [&](const char* count, int most) {
      const int spent = record.value(count, 0);
      if (spent < most) record[count] = spent + 1;
      return spent < most;
    };
    const bool rings = !visit_.triggers.empty() && state_.settings().triggers &&
                       past_.last_trigger >= from_epoch_ms(record.value("rang", std::int64_t{0})) + ring_length;
    // A phrase that has fired the rule is not heard again as a watchword.
    const bool calls = state_.settings().watchwords && !record.value("called", false) && !visit_.watchwords.empty();
    if ((rings && spend("rings", most_rings)) || calls) return send(receiver, std::move(record), false);

    const bool has_words = words_digest() != record.value("words", "");
    const bool better = is_clearly_better(visit_.picture.rank, record.value("rank", 0.0F), visit_.lasts ? 1.6F : 1.25F);
    if ((has_words && spend("word_updates", most_word_updates)) ||
        (better && spend("picture_updates", most_picture_updates)) ||
        ((has_words || better) && !visit_.lasts && spend("last_updates", 1)))
      send(receiver, std::move(record), true);
  }

  void send(const Receiver& receiver, Json record, bool quiet) {
    const int number = record.value("sent", 0);
    const std::string rule = record.value("rule", "");
    record["sent"] = number + 1;
    record["rank"] = visit_.picture.rank;
    record["words"] = words_digest();
    if (!quiet) {
      const auto known = situation_.alerts().rules.find(rule);
      const bool by_phrase = known != situation_.alerts().rules.end() && !known->second.phrases.empty();
      record["rang"] = to_epoch_ms(past_.last_trigger);
      record["called"] = by_phrase || !visit_.watchwords.empty();
    }
    news_.records[receiver.name] = json_text(record);

    Json data = describe_alert(rule, visit_, situation_.sender);
    data["update"] = number;
    data["quiet"] = quiet;
    const std::string thread = formatted("visit {}", visit_.id);
    address_to(receiver, number == 0 ? "alert" : "alert.update", visit_.start, std::move(data),
               {.key = formatted("{} {} {}", thread, to_epoch_ms(visit_.start), number), .thread = thread},
               news_.alert);
  }

  const Situation& situation_;
  const review::ModeState& state_;
  const events::Visit& visit_;
  const VisitPast& past_;
  VisitNews news_;
};

}  // namespace

VisitNews judge_visit(const Situation& situation, const events::Visit& visit, const VisitPast& past) {
  return Judgement(situation, visit, past).give();
}

}  // namespace watchword::alerts
