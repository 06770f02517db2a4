#include "review/mode_service.hpp"

#include "base/json_object.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "base/wait.hpp"
#include "config/alert_settings.hpp"

namespace watchword::review {
namespace {

const std::string mode_key = "mode";

}  // namespace

Result<ModeService::Stored> ModeService::Stored::parse(const std::string& text) try {
  if (text.empty()) return Stored();
  const Json saved = Json::parse(text);
  Stored stored{{saved.at("mode"), from_epoch_ms(saved.at("chosen")), saved.at("held")}};
  for (const auto& [camera, until] : saved.at("snoozes").items()) stored.snoozes[camera] = from_epoch_ms(until);
  return stored;
} catch (const Json::exception&) {
  return fail(Fault::invalid, "the mode in the database is damaged; restore a backup");
}

std::string ModeService::Stored::text() const {
  Json ends = Json::object();
  for (const auto& [camera, until] : snoozes) {
    if (until > utc_now()) ends[camera] = to_epoch_ms(until);
  }
  return json_text(
      {{"mode", chosen.mode}, {"chosen", to_epoch_ms(chosen.time)}, {"held", chosen.held}, {"snoozes", ends}});
}

ModeService::ModeService(store::Database& database, config::SettingsStore& settings)
    : database_(database), settings_(settings) {
  publish(true);
  subscription_ = settings.subscribe([this](const config::Configuration&) {
    const std::scoped_lock lock(change_mutex_);
    publish(true);
  });
  clock_ = std::jthread([this](const std::stop_token& stop) {
    pthread_setname_np(pthread_self(), "modes");
    while (sleep_until(mono_now() + std::chrono::seconds(1), stop)) {
      const std::scoped_lock lock(change_mutex_);
      publish();
    }
  });
}

std::shared_ptr<const ModeState> ModeService::state() const {
  const std::scoped_lock lock(mutex_);
  return state_;
}

events::Grouping ModeService::grouping() const {
  const auto now = state();
  return {now->configuration.alerts().visits, [now](const events::Event& event, const events::Visitor* visitor) {
            return is_alerting(now->settings(), now->configuration, event, visitor);
          }};
}

Result<> ModeService::refresh() {
  const std::scoped_lock storing(store_mutex_);
  return database_.setting(mode_key).and_then(Stored::parse).transform([&](Stored stored) {
    const std::scoped_lock lock(change_mutex_);
    stored_ = std::move(stored);
    publish();
  });
}

Result<> ModeService::choose(const std::string& mode, bool held) {
  const std::string name = to_lower(trim(mode));
  if (const auto now = state(); !now->modes.contains(name)) {
    std::string names;
    for (const auto& [known, settings] : now->modes) names += (names.empty() ? "" : ", ") + known;
    return std::unexpected(Error{Fault::invalid, "mode must be one of " + names, "mode"});
  }
  return change([&](Stored& stored) { stored.chosen = {name, utc_now(), held}; });
}

Result<> ModeService::snooze(const std::string& camera, Duration length) {
  const auto bounded = std::chrono::ceil<UtcTime::duration>(std::min<Duration>(length, longest_snooze));
  return change([&](Stored& stored) { stored.snoozes[camera] = utc_now() + bounded; });
}

Result<> ModeService::change(const std::function<void(Stored&)>& edit) {
  const auto replace = [&](const std::string& text) {
    return Stored::parse(text).transform([&](Stored stored) {
      edit(stored);
      return stored.text();
    });
  };
  return database_.update_setting(mode_key, replace).and_then([&](const std::string&) { return refresh(); });
}

void ModeService::publish(bool even_if_same) {
  const UtcTime now = utc_now();
  ModeState next{settings_.current()};
  const config::Alerts& alerts = next.configuration.alerts();
  next.modes = config::complete_modes(alerts.modes);
  next.mode = mode_in_force(next.modes, alerts.time_zone, stored_.chosen, now);
  next.held = stored_.chosen.held && next.mode.name == stored_.chosen.mode;
  next.snoozes = stored_.snoozes;
  std::erase_if(next.snoozes, [&](const auto& snooze) { return snooze.second <= now; });

  const auto before = state();
  if (!even_if_same && before->mode == next.mode && before->held == next.held && before->snoozes == next.snoozes)
    return;
  if (before && before->mode.name != next.mode.name) log::info("the mode is {}", next.mode.name);
  const auto published = std::make_shared<const ModeState>(std::move(next));
  {
    const std::scoped_lock lock(mutex_);
    state_ = published;
  }
  changed_(*published);
}

}  // namespace watchword::review
