#include "config/storage_schema.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"

namespace watchword::config {
namespace {

using namespace std::chrono_literals;

/// Whoever types 14 for days, or 2000 for gigabytes, must not lose all footage over it.
void require_unit(const Field& field, std::string_view example) {
  const std::string text = field.text();
  if (std::isalpha(static_cast<unsigned char>(text.back())) == 0)
    field.refuse(formatted("needs a unit, as in {}", example));
}

Duration read_age(const Field& field) {
  require_unit(field, "14d or 12h");
  return field.duration(1s, std::chrono::days(36'500));
}

std::uint64_t read_limit(const Field& field) {
  require_unit(field, "200GB");
  return field.size();
}

std::vector<Field::Key> footage_keys(FootageLimits& limits) {
  return {
      {"max_size", [&limits](const Field& value) { limits.max_bytes = read_limit(value); }},
      {"max_age", [&limits](const Field& value) { limits.max_age = read_age(value); }},
      {"event_footage_age", [&limits](const Field& value) { limits.event_footage_age = read_age(value); }},
  };
}

std::set<std::string, std::less<>> read_triggers(const Field& field) {
  std::set<std::string, std::less<>> triggers;
  for (const std::string& word : field.words()) triggers.insert(to_lower(word));
  const auto known = [](const std::string& name) { return std::ranges::contains(trigger_names, name); };
  if (!std::ranges::all_of(triggers, known))
    field.refuse("takes motion, object, zone, line, scene, speech, watchword and camera");
  return triggers;
}

}  // namespace

std::string read_database(const Field& field) {
  std::string url = field.text();
  if (to_lower(url) == "sqlite") return {};
  if (!url.starts_with("postgresql://") && !url.starts_with("postgres://")) {
    field.refuse("must be a URL such as postgresql://user:password@host/name; leave it out to use SQLite");
  }
  return url;
}

void read_storage(const Field& field, Storage& storage) {
  EventLimits& limits = storage.events;
  const auto read_events = [&](const Field& events) {
    events.read_keys(
        {{"max_age", [&](const Field& value) { limits.event_age = read_age(value); }},
         {"max_count", [&](const Field& value) { limits.event_count = value.integer(1, 2'000'000'000); }}});
  };
  const auto read_thumbnails = [&](const Field& thumbnails) {
    thumbnails.read_keys({{"max_age", [&](const Field& value) { limits.thumbnail_age = read_age(value); }},
                          {"max_size", [&](const Field& value) { limits.thumbnail_bytes = read_limit(value); }}});
  };
  const auto read_transcripts = [&](const Field& transcripts) {
    transcripts.read_keys({{"max_age", [&](const Field& value) { limits.transcript_age = read_age(value); }}});
  };
  auto keys = footage_keys(storage.footage);
  keys.insert(keys.end(), {{"reserve", [&](const Field& value) { storage.reserve_bytes = read_limit(value); }},
                           {"events", read_events},
                           {"thumbnails", read_thumbnails},
                           {"transcripts", read_transcripts}});
  field.read_keys(keys);
}

RecordMode read_record_mode(const Field& field) {
  const auto* found = std::ranges::find(record_mode_names, field.respell(to_lower(field.text())));
  if (found == record_mode_names.end()) field.refuse("must be continuous, events or manual");
  return static_cast<RecordMode>(found - record_mode_names.begin());
}

void read_recording(const Field& field, Recording& recording) {
  field.read_keys({
      {"pre_roll", [&](const Field& value) { recording.pre_roll = value.duration(0s, 1min); }},
      {"post_roll", [&](const Field& value) { recording.post_roll = value.duration(0s, 1h); }},
      {"triggers", [&](const Field& value) { recording.triggers = read_triggers(value); }},
      {"audio", [&](const Field& value) { recording.sound = value.flag(); }},
  });
}

void read_camera_storage(const Field& field, FootageLimits& limits) { field.read_keys(footage_keys(limits)); }

}  // namespace watchword::config
