#include "camera/past.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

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
  return {{"from", to_epoch_ms(period.range.from)}, {"to", to_epoch_ms(period.range.to)}, {"masks", masks}};
}

Past::MaskPeriod read_period(const json& stored) {
  Past::MaskPeriod period{{from_epoch_ms(stored.at("from")), from_epoch_ms(stored.at("to"))}};
  for (const json& points : stored.at("masks")) {
    Polygon& polygon = period.masks.emplace_back();
    for (const json& point : points) polygon.push_back({point.at(0), point.at(1)});
  }
  return period;
}

json spell_record(const Past::Record& record) {
  const config::FootageLimits& limits = record.recording.limits;
  json periods = json::array();
  std::ranges::transform(record.periods, std::back_inserter(periods), spell_period);
  return {{"pre_roll", to_seconds(record.recording.pre_roll)},
          {"post_roll", to_seconds(record.recording.post_roll)},
          {"max_bytes", limits.max_bytes ? json(*limits.max_bytes) : json()},
          {"max_age", spell_age(limits.max_age)},
          {"event_footage_age", spell_age(limits.event_footage_age)},
          {"periods", periods},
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
  return record;
}

Past::MaskPeriod* open_period(Past::Record& record) {
  return !record.periods.empty() && record.periods.back().range.to == all_time.to ? &record.periods.back() : nullptr;
}

void set_masks(Past::Record& record, const std::vector<Polygon>& masks, UtcTime since, UtcTime now) {
  if (Past::MaskPeriod* open = open_period(record)) {
    if (open->masks == masks) return;
    open->range.to = now;
  }
  if (!masks.empty()) record.periods.push_back({{since, all_time.to}, masks});
}

}  // namespace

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
    set_masks(record, camera.analysis.vision.privacy_masks, is_new ? all_time.from : now, now);
    record.recording = camera.recording;
    record.removed.reset();
    record.nodes.insert(node);
  }
  return gone;
}

std::vector<Polygon> Past::masks(const std::string& camera, TimeRange range) const {
  const auto found = cameras.find(camera);
  if (found == cameras.end()) return {};
  std::vector<Polygon> all;
  for (const auto& [during, masks] : found->second.periods) {
    if (during.to != all_time.to && (during.to <= range.from || during.from > range.to)) continue;
    std::ranges::copy_if(masks, std::back_inserter(all),
                         [&](const auto& mask) { return !std::ranges::contains(all, mask); });
  }
  return all;
}

}  // namespace watchword::camera
