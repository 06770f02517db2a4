#include "alerts/health_alerts.hpp"

#include "alerts/rules.hpp"
#include "base/format.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "base/url.hpp"
#include "base/wait.hpp"
#include "sched/lane.hpp"

namespace watchword::alerts {
namespace {

constexpr std::chrono::milliseconds health_interval(500);
/// However often a failure has come back, it has ended once it has stayed away for this long.
constexpr std::chrono::hours longest_settling(1);

/// Otherwise every node would tell of it.
bool is_of_all_nodes(const Problem& problem) {
  return !problem.camera.empty() || is_among(problem.kind.substr(0, problem.kind.find('.')),
                                             {"node", "database", "webhook", "mqtt", "rule", "mode"});
}

std::string failure_title(const std::string& kind, const std::string& camera, bool ended) {
  const std::string subject = camera.empty() ? "Watchword" : camera;
  if (ended) return subject + ": a problem has ended";
  if (kind == "camera.offline") return subject + " is offline";
  return subject + (kind == "recording.lost" ? " is not recording" : " has a problem");
}

store::Alert health_alert(const Situation& situation, store::ToldFailure& failure, bool ended,
                          std::vector<std::string>& fired) {
  const Sender& sender = situation.sender;
  Json health = Json::parse(failure.details, nullptr, false);
  if (!health.is_object()) return {};
  health["ended"] = ended;
  failure.camera = health.value("camera", "");
  const std::string kind = health.value("kind", "");
  const std::string since = sender.clock_time(parse_rfc3339(health.value("since", "")).value_or(sender.now));
  const std::string message = health.value("message", "");
  const std::string text = ended ? formatted("From {} this was so, and no longer is: {}", since, message)
                                 : formatted("Since {}: {} {}", since, message, health.value("advice", ""));
  const std::string key = formatted("health {} {}", failure.key, health.value("since", ""));

  auto rules = situation.rules_for(config::health_type, failure.camera);
  std::erase_if(rules, [&](const auto& each) {
    const config::AlertRule& rule = *each.second;
    return !is_on_schedule(rule, sender.now, situation.alerts().time_zone) ||
           !(rule.modes.empty() || std::ranges::contains(rule.modes, situation.state->mode.name));
  });
  std::ranges::copy(rules | std::views::keys, std::back_inserter(fired));
  store::Alert alert;
  for (const Receiver& receiver : situation.receivers) {
    const auto rule =
        std::ranges::find_if(rules, [&](const auto& each) { return receiver.is_served_by(each.first, *each.second); });
    const bool is_about_it = kind == "webhook.failing" && health.value("subject", "") == receiver.name;
    if (rule == rules.end() || is_about_it || !receiver.may_hear(failure.camera, true)) continue;
    Json data = begin_alert(key, rule->first, sender);
    data.update({{"summary", ended ? "Ended: " + message : message},
                 {"title", failure_title(kind, failure.camera, ended)},
                 {"text", text},
                 {"link", sender.url + "/#/diagnostics"},
                 {"health", health}});
    address_to(receiver, "alert", sender.now, std::move(data),
               {.key = formatted("{} {}", key, to_epoch_ms(sender.now)), .thread = "health " + failure.key}, alert);
  }
  return alert;
}

}  // namespace

void HoldOff::note(const std::map<std::string, Problem>& present, UtcTime::duration delay, UtcTime now) {
  // A clock that jumps must not ripen them.
  const auto step = std::clamp<UtcTime::duration>(now - std::exchange(noted_, now), {}, std::chrono::seconds(5));
  for (const auto& [key, problem] : present) {
    const auto [known, is_new] = failures_.try_emplace(key, problem, now);
    Failure& failure = known->second;
    failure.problem = problem;
    failure.seen = now;
    if (!is_new) failure.lasted += step;
  }
  // One that ripened while the database was away is kept until it is stored.
  std::erase_if(failures_, [&](const auto& entry) {
    const Failure& failure = entry.second;
    return now - failure.seen > delay && (failure.stored || failure.lasted < delay);
  });
}

std::map<std::string, HoldOff::Failure> HoldOff::ripe(UtcTime::duration delay) const {
  auto found = failures_;
  std::erase_if(found, [&](const auto& entry) {
    return entry.second.lasted < delay || (entry.second.stored && entry.second.seen != noted_);
  });
  return found;
}

HealthAlerts::HealthAlerts(store::Database& database, Parts parts)
    : table_(database),
      shared_(!database.node().empty()),
      parts_(std::move(parts)),
      thread_([this](const std::stop_token& stop) {
        sched::named_thread("health-alerts")();
        while (sleep_until(mono_now() + health_interval, stop)) look();
      }) {}

void HealthAlerts::look() try {
  const Situation situation = parts_.situation();
  if (situation.rules_for(config::health_type, "").empty()) {
    hold_off_ = {};
    return;
  }
  const UtcTime now = situation.sender.now;
  const auto delay = std::chrono::ceil<UtcTime::duration>(situation.alerts().health_delay);
  std::map<std::string, Problem> present;
  for (Problem problem : parts_.problems()) {
    if (problem.severity != Problem::Severity::failure) continue;
    const std::string node = shared_ && !is_of_all_nodes(problem) ? situation.sender.node : "";
    problem.message = hide_passwords(problem.message);
    if (!node.empty()) problem.message = formatted("On node \"{}\": {}", node, problem.message);
    present[json_text({problem.kind, problem.camera, problem.subject, node})] = problem;
  }
  hold_off_.note(present, delay, now);

  std::vector<store::ToldFailure> failures;
  bool any_new = false;
  for (const auto& [key, failure] : hold_off_.ripe(delay)) {
    const Problem& problem = failure.problem;
    any_new |= !failure.stored;
    failures.push_back({key,
                        json_text({{"kind", problem.kind},
                                   {"camera", problem.camera},
                                   {"subject", problem.subject},
                                   {"message", problem.message},
                                   {"advice", problem.advice},
                                   {"since", format_rfc3339(failure.since)}}),
                        !is_of_all_nodes(problem)});
  }
  if (!any_new && mono_now() < next_round_) return;
  const auto round = std::min<UtcTime::duration>(delay / 3, std::chrono::seconds(10));
  next_round_ = mono_now() + round;

  std::vector<std::string> fired;
  const auto tell = [&](store::ToldFailure& failure, bool ended) {
    return health_alert(situation, failure, ended, fired);
  };
  const Result<int> begun = failures.empty() ? 0 : table_.note(failures, tell, now);
  if (!begun) return;
  for (const store::ToldFailure& failure : failures) hold_off_.mark_stored(failure.key);
  std::vector<std::string> unripe;
  for (const std::string& key : present | std::views::keys) {
    if (!std::ranges::contains(failures, key, &store::ToldFailure::key)) unripe.push_back(key);
  }
  const int ended =
      table_.end_unseen(unripe, delay + round + health_interval, longest_settling, started_, tell, now).value_or(0);
  if (*begun + ended > 0) parts_.stored(fired);
} catch (const std::exception& error) {
  log::error("health alerts: {}", error.what());
}

}  // namespace watchword::alerts
