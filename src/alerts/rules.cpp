#include "alerts/rules.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/words.hpp"

namespace watchword::alerts {
namespace {

bool lets_through(const std::vector<std::string>& filter, const std::string& value) {
  return filter.empty() || std::ranges::contains(filter, value);
}

bool has_label(const std::vector<std::string>& labels, const std::string& label) {
  return std::ranges::contains(labels, to_lower(label), to_lower);
}

bool holds_phrase(const std::vector<std::string>& phrases, const std::string& text) {
  const std::vector<std::string> said = folded_words(text);
  return std::ranges::any_of(
      phrases, [&](const std::string& phrase) { return Phrase{folded_words(phrase)}.find_in(said).has_value(); });
}

/// An event is in a zone or on a line, never both, so the two lists are one filter.
bool is_in_place(const config::AlertRule& rule, const store::Event& event) {
  return (rule.zones.empty() && rule.lines.empty()) || std::ranges::contains(rule.zones, event.zone) ||
         std::ranges::contains(rule.lines, event.line);
}

}  // namespace

const std::chrono::time_zone& server_time_zone() {
  static const std::chrono::time_zone* const zone = [] {
    // The library does not read TZ, which is how a container is given its zone.
    const char* variable = std::getenv("TZ");
    const std::string_view named = variable == nullptr ? "" : variable;
    try {
      if (named.empty()) return std::chrono::current_zone();
      return std::chrono::locate_zone(named.substr(named.starts_with(':') ? 1 : 0));
    } catch (const std::runtime_error&) {
      return std::chrono::locate_zone("UTC");
    }
  }();
  return *zone;
}

bool is_on_schedule(const config::AlertRule& rule, UtcTime time) {
  if (rule.schedule.empty()) return true;
  const auto& zone = rule.time_zone.empty() ? server_time_zone() : *std::chrono::locate_zone(rule.time_zone);
  const auto local = zone.to_local(time);
  const auto day = std::chrono::floor<std::chrono::days>(local);
  const auto clock = local - day;
  const unsigned today = std::chrono::weekday(day).iso_encoding() - 1;
  return std::ranges::any_of(rule.schedule, [&](const config::TimeWindow& window) {
    const bool begun = window.days[today] && clock >= window.from;
    if (window.from < window.to) return begun && clock < window.to;
    return begun || (window.days[(today + 6) % 7] && clock < window.to);
  });
}

bool watches_camera(const config::AlertRule& rule, const std::string& camera) {
  return lets_through(rule.cameras, camera);
}

bool matches(const config::AlertRule& rule, const store::Event& event) {
  return rule.enabled && watches_camera(rule, event.camera) && lets_through(rule.types, event.type) &&
         (rule.labels.empty() || (event.track && has_label(rule.labels, event.track->label))) &&
         is_in_place(rule, event) && (rule.phrases.empty() || holds_phrase(rule.phrases, event.text)) &&
         is_on_schedule(rule, event.time);
}

std::string find_problem(const config::AlertRule& rule, const std::vector<config::Camera>& cameras) {
  std::vector<std::string> ids;
  std::vector<std::string> labels;
  std::vector<std::string> zones;
  std::vector<std::string> lines;
  bool hears = false;
  for (const config::Camera& camera : cameras) {
    ids.push_back(camera.id);
    if (!watches_camera(rule, camera.id)) continue;
    const vision::Settings& vision = camera.analysis.vision;
    labels.insert(labels.end(), vision.labels.begin(), vision.labels.end());
    for (const vision::Zone& zone : vision.zones) zones.push_back(zone.name);
    for (const vision::Line& line : vision.lines) lines.push_back(line.name);
    hears |= camera.hearing.enabled;
  }
  const auto lack = [](std::string_view what, const std::string& name, const std::vector<std::string>& known) {
    const auto nearest = nearest_word(name, known);
    return formatted("{} \"{}\"{}", what, name, nearest ? formatted("; did you mean \"{}\"?", *nearest) : "");
  };
  for (const std::string& id : rule.cameras) {
    if (!std::ranges::contains(ids, id)) return lack("there is no camera", id, ids);
  }
  for (const std::string& label : rule.labels) {
    if (!has_label(labels, label)) return lack("none of its cameras looks for", label, labels);
  }
  for (const std::string& zone : rule.zones) {
    if (!std::ranges::contains(zones, zone)) return lack("none of its cameras has the zone", zone, zones);
  }
  for (const std::string& line : rule.lines) {
    if (!std::ranges::contains(lines, line)) return lack("none of its cameras has the line", line, lines);
  }
  return rule.phrases.empty() || hears ? "" : "it has phrases, but none of its cameras has `transcribe` on";
}

std::vector<std::string> Judge::judge(const config::Alerts& alerts, const store::Event& event) {
  const std::pair subject{event.camera, event.type.starts_with("camera.") ? event.type : std::string()};
  std::vector<std::string> fired;
  for (const auto& [name, rule] : alerts.rules) {
    if (!matches(rule, event)) continue;
    Memory& memory = rules_[name];
    const auto [last, first] = memory.fired.try_emplace(subject, event.time);
    // Speech is reported late, and clocks are set back, so an event may be older than the last.
    if (!first && std::chrono::abs(event.time - last->second) < rule.cooldown) {
      ++memory.record.suppressed;
      continue;
    }
    memory.record.last_fired = last->second = event.time;
    ++memory.record.fired;
    fired.push_back(name);
  }
  return fired;
}

void Judge::keep_only(const config::Alerts& alerts, const std::vector<config::Camera>& cameras) {
  std::erase_if(rules_, [&](const auto& entry) { return !alerts.rules.contains(entry.first); });
  for (auto& [name, memory] : rules_) {
    std::erase_if(memory.fired, [&](const auto& entry) {
      return !std::ranges::contains(cameras, entry.first.first, &config::Camera::id);
    });
  }
}

RuleRecord Judge::record(const std::string& rule) const {
  const auto found = rules_.find(rule);
  return found == rules_.end() ? RuleRecord() : found->second.record;
}

}  // namespace watchword::alerts
