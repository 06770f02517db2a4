#include "camera/past.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>
#include <span>

#include "store/records.hpp"

namespace watchword::camera {
namespace {

using nlohmann::json;
using store::all_time;

constexpr int past_version = 1;

json spell_age(std::optional<Duration> age) { return age ? json(to_seconds(*age)) : json(); }

std::optional<Duration> read_age(const json& seconds) {
  return seconds.is_null() ? std::nullopt : std::optional(from_seconds(seconds.get<double>()));
}

json spell_period(const Past::MaskPeriod& period) {
  json masks = json::array();
  for (const Polygon& polygon : period.masks) {
    json& points = masks.emplace_back(json::array());
    for (const auto [x, y] : polygon) points.push_back({x, y});
  }
  return {{"from", to_epoch_ms(period.range.from)},
          {"to", to_epoch_ms(period.range.to)},
          {"masks", masks},
          {"rotate", period.rotate}};
}

Past::MaskPeriod read_period(const json& stored) {
  Past::MaskPeriod period{{from_epoch_ms(stored.at("from")), from_epoch_ms(stored.at("to"))}};
  for (const json& points : stored.at("masks")) {
    Polygon& polygon = period.masks.emplace_back();
    for (const json& point : points) polygon.push_back({point.at(0), point.at(1)});
  }
  period.rotate = stored.value("rotate", 0);
  return period;
}

json spell_record(const Past::Record& record) {
  const config::FootageLimits& limits = record.recording.limits;
  json periods = json::array();
  std::ranges::transform(record.periods, std::back_inserter(periods), spell_period);
  json turns = json::array();
  for (const auto& [since, rotate] : record.turns) turns.push_back({{"since", to_epoch_ms(since)}, {"rotate", rotate}});
  return {{"pre_roll", to_seconds(record.recording.pre_roll)},
          {"post_roll", to_seconds(record.recording.post_roll)},
          {"max_bytes", limits.max_bytes ? json(*limits.max_bytes) : json()},
          {"max_age", spell_age(limits.max_age)},
          {"event_footage_age", spell_age(limits.event_footage_age)},
          {"periods", periods},
          {"turns", turns},
          {"removed", record.removed ? json(to_epoch_ms(*record.removed)) : json()},
          {"nodes", record.nodes}};
}

Past::Record read_record(const json& stored) {
  Past::Record record{.nodes = stored.at("nodes")};
  record.recording.pre_roll = from_seconds(stored.at("pre_roll"));
  record.recording.post_roll = from_seconds(stored.at("post_roll"));
  record.recording.limits = {.max_age = read_age(stored.at("max_age")),
                             .event_footage_age = read_age(stored.at("event_footage_age"))};
  if (!stored.at("max_bytes").is_null())
    record.recording.limits.max_bytes = stored.at("max_bytes").get<std::uint64_t>();
  if (!stored.at("removed").is_null()) record.removed = from_epoch_ms(stored.at("removed"));
  std::ranges::transform(stored.at("periods"), std::back_inserter(record.periods), read_period);
  for (const json& turn : stored.value("turns", json::array()))
    record.turns.push_back({from_epoch_ms(turn.at("since")), turn.at("rotate")});
  return record;
}

Past::MaskPeriod* open_period(Past::Record& record) {
  return !record.periods.empty() && record.periods.back().range.to == all_time.to ? &record.periods.back() : nullptr;
}

void set_view(Past::Record& record, const config::Camera& camera, UtcTime since, UtcTime now) {
  const std::vector<Polygon>& masks = camera.analysis.vision.privacy_masks;
  const int rotate = camera.source.rotate;
  if (rotate != (record.turns.empty() ? 0 : record.turns.back().rotate)) record.turns.push_back({since, rotate});
  if (Past::MaskPeriod* open = open_period(record)) {
    if (open->masks == masks && open->rotate == rotate) return;
    open->range.to = now;
  }
  if (!masks.empty()) record.periods.push_back({{since, all_time.to}, masks, rotate});
}

void add_missing(std::vector<Polygon>& all, const std::vector<Polygon>& masks) {
  std::ranges::copy_if(masks, std::back_inserter(all),
                       [&](const auto& mask) { return !std::ranges::contains(all, mask); });
}

/// The last period's masks, and the places that they hid under the rotation that each was drawn with.
std::vector<Polygon> masks_of_last(std::span<const Past::MaskPeriod> periods) {
  const Past::MaskPeriod& last = periods.back();
  std::vector<Polygon> all = last.masks;
  for (const Polygon& mask : last.masks) {
    std::size_t first = periods.size() - 1;
    while (first > 0 && periods[first - 1].range.to >= periods[first].range.from &&
           std::ranges::contains(periods[first - 1].masks, mask))
      --first;
    add_missing(all, turned({mask}, last.rotate - periods[first].rotate));
  }
  return all;
}

/// Those that a picture of this time may have. The node that runs a camera follows a change a moment after it is noted.
std::set<int> rotations_near(const Past::Record& record, UtcTime time) {
  constexpr std::chrono::seconds lag(5);
  std::set<int> rotations{0};
  for (const auto& [since, rotate] : record.turns) {
    if (since + lag <= time) rotations.clear();
    if (since <= time) rotations.insert(rotate);
  }
  return rotations;
}

std::set<int> rotations_of(const Past::Record& record, TimeRange range) {
  std::set<int> first = rotations_near(record, range.from);
  const std::set<int> last = rotations_near(record, range.to);
  std::set<int> shared;
  std::ranges::set_intersection(first, last, std::inserter(shared, shared.end()));
  first.insert(last.begin(), last.end());
  return shared.empty() ? first : shared;
}

}  // namespace

std::vector<Polygon> turned(std::vector<Polygon> masks, int degrees) {
  for (int left = (degrees % 360 + 360) % 360; left > 0; left -= 90) {
    for (Point& point : masks | std::views::join) point = {1 - point.y, point.x};
  }
  return masks;
}

Result<Past> Past::parse(std::string_view text) try {
  Past past;
  if (text.empty()) return past;
  const json stored = json::parse(text);
  if (stored.at("version") > past_version) {
    return fail(Fault::invalid, "the cameras' history in the database is from a newer Watchword; upgrade Watchword");
  }
  for (const auto& [id, record] : stored.at("cameras").items()) past.cameras[id] = read_record(record);
  return past;
} catch (const json::exception&) {
  return fail(Fault::invalid, "the cameras' history in the database is damaged; restore a backup");
}

std::string Past::text() const {
  json records = json::object();
  for (const auto& [id, record] : cameras) records[id] = spell_record(record);
  return json{{"version", past_version}, {"cameras", records}}.dump();
}

std::vector<std::string> Past::update(const std::vector<config::Camera>& present, const std::string& node,
                                      UtcTime now) {
  std::vector<std::string> gone;
  for (auto& [id, record] : cameras) {
    // A database that was copied to PostgreSQL passes its cameras to the first node.
    const bool had = record.nodes.erase(node) + record.nodes.erase("") > 0;
    if (!had || record.removed || std::ranges::contains(present, id, &config::Camera::id)) continue;
    gone.push_back(id);
    record.removed = now;
    record.nodes.clear();
    // A camera's masks also cover what it recorded before they were drawn, and go on doing so. It stops a moment
    // after this, so they have no end until the name is used again.
    if (MaskPeriod* open = open_period(record)) open->range.from = all_time.from;
  }
  for (const config::Camera& camera : present) {
    const auto [entry, is_new] = cameras.try_emplace(camera.id);
    Record& record = entry->second;
    set_view(record, camera, is_new ? all_time.from : now, now);
    record.recording = camera.recording;
    record.removed.reset();
    record.nodes.insert(node);
  }
  return gone;
}

std::vector<Polygon> Past::masks(const std::string& camera, TimeRange range, const config::Camera* settings) const {
  const auto found = cameras.find(camera);
  if (found == cameras.end()) return settings == nullptr ? std::vector<Polygon>() : live_masks(*settings);
  const std::span periods = found->second.periods;
  std::vector<Polygon> all;
  for (const int rotate : rotations_of(found->second, range)) {
    for (const auto& [index, period] : periods | std::views::enumerate) {
      const TimeRange during = period.range;
      if (during.to != all_time.to && (during.to <= range.from || during.from > range.to)) continue;
      add_missing(all, turned(masks_of_last(periods.first(index + 1)), rotate - period.rotate));
    }
    if (settings != nullptr)
      add_missing(all, turned(settings->analysis.vision.privacy_masks, rotate - settings->source.rotate));
  }
  return all;
}

std::vector<Polygon> Past::live_masks(const config::Camera& settings) const {
  const auto found = cameras.find(settings.id);
  // Another node's file may say otherwise, and have been stored last.
  Record record = found == cameras.end() ? Record() : found->second;
  set_view(record, settings, all_time.from, all_time.from);
  return open_period(record) == nullptr ? std::vector<Polygon>() : masks_of_last(record.periods);
}

}  // namespace watchword::camera
