#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "config/keys/keys.hpp"
#include "events/type.hpp"

namespace watchword::config {
namespace {

using namespace std::chrono_literals;

/// Whoever types 14 for days, or 2000 for gigabytes, must not lose all footage over it.
void require_unit(const Field& field, std::string_view example) {
  const std::string text = field.text();
  if (std::isalpha(static_cast<unsigned char>(text.back())) == 0)
    field.refuse(formatted("needs a unit, as in {}", example));
}

Value declare_age(std::optional<Duration>& age) {
  static constexpr Duration least = 1s;
  static constexpr Duration most = std::chrono::days(36'500);
  const auto read = [&age](const Field& field) {
    require_unit(field, "14d or 12h");
    age = field.duration(least, most);
  };
  return {.kind = Value::Kind::duration,
          .reader = read,
          .least = to_seconds(least),
          .most = to_seconds(most),
          .needs_unit = true};
}

Value declare_limit(std::optional<std::uint64_t>& bytes) {
  const auto read = [&bytes](const Field& field) {
    require_unit(field, "200GB");
    bytes = field.size();
  };
  return {.kind = Value::Kind::size, .reader = read, .needs_unit = true};
}

Value declare_count(std::int64_t& count) {
  static constexpr int most = 2'000'000'000;
  const auto read = [&count](const Field& field) { count = field.integer(1, most); };
  return {.kind = Value::Kind::integer, .reader = read, .current = count, .least = 1, .most = most};
}

std::vector<std::string_view> trigger_names() {
  std::vector<std::string_view> names;
  for (std::size_t index = 0; index < events::types.size(); ++index) {
    const std::string_view group = events::group_of(static_cast<events::Type>(index));
    if (!std::ranges::contains(names, group)) names.push_back(group);
  }
  return names;
}

Value declare_triggers(std::set<std::string, std::less<>>& triggers) {
  const std::vector<std::string_view> names = trigger_names();
  const auto read = [&triggers, names](const Field& field) {
    triggers.clear();
    for (const std::string& word : field.words()) {
      if (!std::ranges::contains(names, to_lower(word))) field.refuse("takes " + spell_series(names, " and "));
      triggers.insert(to_lower(word));
    }
  };
  return {.kind = Value::Kind::words, .reader = read, .choices = names, .fallback = "all"};
}

}  // namespace

std::set<std::string, std::less<>> all_triggers() {
  const std::vector<std::string_view> names = trigger_names();
  return {names.begin(), names.end()};
}

Value declare_footage_limits(FootageLimits& limits) {
  return as::map({
      {"max_size", declare_limit(limits.max_bytes),
       "Footage may take this much. With no limit at all it takes half of the free space, unless the recordings have a "
       "disk of their own."},
      {"max_age", declare_age(limits.max_age), "Footage is kept this long."},
      {"event_footage_age", declare_age(limits.event_footage_age),
       "Footage with events is kept this long, if that is longer than `max_age`."},
  });
}

Value declare_storage(Storage& storage) {
  EventLimits& limits = storage.events;
  const Value all_events = as::map({
      {"max_age", declare_age(limits.event_age), "Events are kept this long."},
      {"max_count", declare_count(limits.event_count), "This many events are kept."},
  });
  const Value thumbnails = as::map({
      {"max_age", declare_age(limits.thumbnail_age), "Thumbnails are kept this long."},
      {"max_size", declare_limit(limits.thumbnail_bytes).otherwise("`2GB`, or a twentieth of a smaller disk"),
       "Thumbnails may take this much."},
  });
  const Value transcripts =
      as::map({{"max_age", declare_age(limits.transcript_age), "Transcripts are kept this long."}});
  const auto read_after = [&after = storage.second.after](const Field& field) {
    std::optional<Duration> age;
    declare_age(age).read(field);
    after = age.value_or(after);
  };
  std::optional<Duration> any_age;
  const Value second = as::map({
      {"path", as::path(storage.second.path), "This folder is on another disk or a share.", trait::required},
      {"after", declare_age(any_age).read_by(read_after).otherwise("`1d`"),
       "Footage moves when it is this old, or sooner when the first disk needs the room."},
  });
  Value all = declare_footage_limits(storage.footage);
  all.keys.insert(all.keys.end(),
                  {
                      {"reserve",
                       declare_limit(storage.reserve_bytes)
                           .otherwise("`1GB`, or a tenth of a smaller disk, and room for the thumbnails"),
                       "Footage leaves this much space free. Uploads [borrow part of it](storage.md)."},
                      {"second", second, "Older footage [moves to a second folder](recording.md#a-second-folder)."},
                      {"events", all_events, "These keys limit all events."},
                      {"thumbnails", thumbnails, "These keys limit the events' pictures; the events stay."},
                      {"transcripts", transcripts, "This key limits `speech` and `watchword` events."},
                  });
  return all;
}

Value declare_recording(Recording& recording) {
  return as::map({
      {"pre_roll", as::duration(recording.pre_roll, 0s, 1min),
       "This much before an event is recorded. It is held in memory."},
      {"post_roll", as::duration(recording.post_roll, 0s, 1h), "This much after an event is recorded."},
      {"triggers", declare_triggers(recording.triggers), "These kinds of event start a recording."},
      {"audio", as::flag(recording.sound), "`false` leaves the sound out of recordings and live HLS."},
  });
}

}  // namespace watchword::config
