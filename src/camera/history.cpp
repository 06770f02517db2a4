#include "camera/history.hpp"

#include <ranges>

#include "base/log.hpp"
#include "config/layers.hpp"

namespace watchword::camera {
namespace {

const std::string history_key = "cameras";

/// For a camera that went before the history began.
Past::Record first_record(const config::Camera& camera, const std::string& node) {
  Past::Record record{.recording = camera.recording, .nodes = {node}};
  if (const auto& masks = camera.analysis.vision.privacy_masks; !masks.empty())
    record.periods.push_back({store::all_time, masks});
  return record;
}

}  // namespace

Result<> History::open(const std::vector<config::Camera>& cameras, const std::set<std::string>& granted) {
  auto stored = database_.setting(history_key).and_then(Past::parse);
  if (!stored) return std::unexpected(stored.error());
  publish(*stored);
  auto changed = database_.setting(config::saved_changes_key).transform(config::saved_footage_settings);
  if (!changed) return std::unexpected(changed.error());

  std::vector<std::string> forgotten;
  for (const auto& [id, record] : stored->cameras) {
    // An admin may have granted it since its removal, and only its record keeps that from a new camera.
    if (record.removed && has_left_nothing(id) && revoke_(id)) forgotten.push_back(id);
  }
  // Footage and events may be older than the history, or have been listed by `check --repair`.
  auto unknown = database_.recorded_bytes().value_or(std::map<std::string, std::uint64_t>());
  std::set<std::string> named = granted;
  for (const std::string& id : *changed | std::views::keys) named.insert(id);
  for (const std::string& id : named) {
    const auto events = database_.find_events({.camera = id, .limit = 1});
    if (events && !events->events.empty()) unknown.try_emplace(id);
  }
  std::erase_if(unknown, [&](const auto& entry) { return stored->cameras.contains(entry.first); });
  if (!forgotten.empty() || !unknown.empty()) {
    std::ignore = store([&](Past& past) {
      for (const std::string& id : forgotten) {
        if (past.cameras.contains(id) && past.cameras[id].removed) past.cameras.erase(id);
      }
      for (const std::string& id : unknown | std::views::keys) {
        if (std::ranges::contains(cameras, id, &config::Camera::id)) continue;
        past.cameras.try_emplace(id, first_record((*changed)[id], database_.node()));
      }
    });
  }
  unsaved_ = true;
  if (const Result<> saved = update(cameras); !saved) log::warning("{}", saved.error().message);
  return {};
}

Result<> History::update(const std::vector<config::Camera>& cameras) {
  // Nodes whose files differ would undo each other's writes for ever, so only a node's own change is written.
  if (!unsaved_ && cameras == cameras_) return {};
  cameras_ = cameras;
  Past next = *past();
  // An admin may have granted a removed camera for its footage, and that must not pass to a new one either.
  for (const config::Camera& camera : cameras) {
    if (next.cameras.contains(camera.id) && next.cameras[camera.id].removed) unrevoked_.insert(camera.id);
  }
  const UtcTime now = utc_now();
  for (const std::string& id : next.update(cameras, database_.node(), now)) {
    log::info("camera \"{}\" is removed; its footage, retention and masks are kept", id);
    unrevoked_.insert(id);
  }
  unsaved_ = unsaved_ || next.text() != past()->text();
  publish(std::move(next));

  for (; !unrevoked_.empty(); unrevoked_.erase(unrevoked_.begin())) {
    if (Result<> revoked = revoke_(*unrevoked_.begin()); !revoked) return revoked;
  }
  if (!unsaved_) return {};
  return store([&](Past& past) { past.update(cameras, database_.node(), now); }).transform([&] { unsaved_ = false; });
}

Result<> History::refresh() {
  if (unsaved_) return update(std::vector(cameras_));
  return database_.setting(history_key).and_then(Past::parse).transform([&](Past past) { publish(std::move(past)); });
}

std::shared_ptr<const Past> History::past() const {
  const std::scoped_lock lock(mutex_);
  return past_;
}

Result<> History::store(const std::function<void(Past&)>& edit) {
  const auto replace = [&](const std::string& text) {
    return Past::parse(text).transform([&](Past past) {
      edit(past);
      return past.text();
    });
  };
  return database_.update_setting(history_key, replace).and_then(Past::parse).transform([&](Past past) {
    publish(std::move(past));
  });
}

bool History::has_left_nothing(const std::string& camera) const {
  const auto footage = database_.find_recordings({.camera = camera, .limit = 1, .everywhere = true});
  const auto events = database_.find_events({.camera = camera, .limit = 1});
  // Its last file may not be listed before the next start has repaired it.
  const bool recent = utc_now() - *past()->cameras.at(camera).removed < std::chrono::days(1);
  return !recent && footage && footage->empty() && events && events->events.empty();
}

void History::publish(Past past) {
  auto published = std::make_shared<const Past>(std::move(past));
  const std::scoped_lock lock(mutex_);
  past_ = std::move(published);
}

}  // namespace watchword::camera
