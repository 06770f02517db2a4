#include "archive/storage/limits.hpp"

#include <nlohmann/json.hpp>
#include <ranges>

namespace watchword::archive {
namespace {

template <class Amount>
void loosen(std::optional<Amount>& limit, const std::optional<Amount>& other) {
  limit = limit && other ? std::max(limit, other) : std::nullopt;
}

void loosen(config::FootageLimits& limits, const config::FootageLimits& other) {
  loosen(limits.max_bytes, other.max_bytes);
  loosen(limits.max_age, other.max_age);
  limits.event_footage_age = std::max(limits.event_footage_age, other.event_footage_age);
}

/// `with_cameras_of` names further cameras, so that two such can be compared.
Limits spelled_out(Limits limits, const Limits& with_cameras_of) {
  for (const std::string& camera : with_cameras_of.cameras | std::views::keys) limits.cameras.try_emplace(camera);
  for (auto& [camera, settings] : limits.cameras) settings.limits = limits_of(camera, limits.cameras, limits.overall);
  return limits;
}

/// Calls `visit` with the name and the place of each limit that may be absent.
template <class Footage, class Visit>
void each_footage_limit(Footage& limits, const Visit& visit) {
  visit("max_bytes", limits.max_bytes);
  visit("max_age_us", limits.max_age);
  visit("event_footage_age_us", limits.event_footage_age);
}

template <class Note, class Visit>
void each_overall_limit(Note& note, const Visit& visit) {
  auto& settings = note.limits.overall;
  each_footage_limit(settings.footage, visit);
  visit("default_bytes", note.default_bytes);
  visit("reserve_bytes", settings.reserve_bytes);
  visit("event_age_us", settings.events.event_age);
  visit("thumbnail_age_us", settings.events.thumbnail_age);
  visit("thumbnail_bytes", settings.events.thumbnail_bytes);
  visit("transcript_age_us", settings.events.transcript_age);
}

auto limit_writer(nlohmann::json& object) {
  return [&object]<class Amount>(const char* name, const std::optional<Amount>& limit) {
    if constexpr (std::is_same_v<Amount, Duration>) {
      if (limit) object[name] = limit->count();
    } else {
      if (limit) object[name] = *limit;
    }
  };
}

auto limit_reader(const nlohmann::json& object) {
  return [&object]<class Amount>(const char* name, std::optional<Amount>& limit) {
    if (object.contains(name)) limit = Amount(object.at(name).get<std::int64_t>());
  };
}

}  // namespace

config::FootageLimits limits_of(const std::string& camera, const SettingsByCamera& cameras,
                                const config::Storage& overall) {
  config::FootageLimits limits = cameras.contains(camera) ? cameras.at(camera).limits : config::FootageLimits();
  if (!limits.max_age) limits.max_age = overall.footage.max_age;
  if (!limits.event_footage_age) limits.event_footage_age = overall.footage.event_footage_age;
  return limits;
}

Limits loosest(const Limits& earlier, Limits wanted, std::uint64_t usual_reserve) {
  wanted = spelled_out(std::move(wanted), earlier);
  for (auto& [camera, settings] : wanted.cameras)
    loosen(settings.limits, limits_of(camera, earlier.cameras, earlier.overall));
  const config::Storage& old = earlier.overall;
  config::Storage& overall = wanted.overall;
  loosen(overall.footage, old.footage);
  if (overall.reserve_bytes.value_or(usual_reserve) > old.reserve_bytes.value_or(usual_reserve))
    overall.reserve_bytes = old.reserve_bytes;
  overall.events.event_count = std::max(overall.events.event_count, old.events.event_count);
  loosen(overall.events.event_age, old.events.event_age);
  loosen(overall.events.thumbnail_age, old.events.thumbnail_age);
  loosen(overall.events.thumbnail_bytes, old.events.thumbnail_bytes);
  loosen(overall.events.transcript_age, old.events.transcript_age);
  return wanted;
}

bool is_tighter(const Limits& wanted, const Limits& earlier, std::uint64_t usual_reserve) {
  return loosest(earlier, wanted, usual_reserve) != spelled_out(wanted, earlier);
}

std::string PruningNote::text() const {
  nlohmann::json note{{"time_ms", to_epoch_ms(time)},
                      {"event_count", limits.overall.events.event_count},
                      {"cameras", nlohmann::json::object()}};
  each_overall_limit(*this, limit_writer(note));
  for (const auto& [camera, settings] : limits.cameras) {
    if (settings.limits != config::FootageLimits())
      each_footage_limit(settings.limits, limit_writer(note["cameras"][camera]));
  }
  return note.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

std::optional<PruningNote> PruningNote::parse(const std::string& text) try {
  const auto stored = nlohmann::json::parse(text);
  PruningNote note;
  note.time = from_epoch_ms(stored.at("time_ms").get<std::int64_t>());
  note.limits.overall.events.event_count = stored.at("event_count").get<std::int64_t>();
  each_overall_limit(note, limit_reader(stored));
  for (const auto& [camera, limits] : stored.at("cameras").items())
    each_footage_limit(note.limits.cameras[camera].limits, limit_reader(limits));
  return note;
} catch (const nlohmann::json::exception&) {
  return std::nullopt;
}

}  // namespace watchword::archive
