#include "config/settings_store.hpp"

namespace watchword::config {

Configuration SettingsStore::current() const {
  const std::scoped_lock lock(mutex_);
  return current_;
}

Result<Configuration> SettingsStore::change(const Edit& edit) {
  // A try is lost only to a change that another node has made.
  constexpr int most_tries = 100;
  const std::scoped_lock lock(change_mutex_);
  if (closed_) return fail(Fault::unavailable, "the server is stopping");
  for (int tries_left = most_tries;; --tries_left) {
    if (const Result<> caught_up = take_up_saved(); !caught_up) return std::unexpected(caught_up.error());
    const Configuration now = current();
    auto next = edit(now);
    if (!next) return next;
    const Result<> saved = save_(now, *next);
    if (!saved && saved.error().fault == Fault::conflict && tries_left > 1) continue;
    if (!saved) return std::unexpected(saved.error());
    publish(*next);
    return next;
  }
}

Result<> SettingsStore::catch_up() {
  const std::scoped_lock lock(change_mutex_);
  return closed_ ? Result<>() : take_up_saved();
}

void SettingsStore::close() {
  const std::scoped_lock lock(change_mutex_);
  closed_ = true;
}

Result<> SettingsStore::take_up_saved() {
  return catch_up_(current()).transform([this](const std::optional<Configuration>& newer) {
    if (newer) publish(*newer);
  });
}

void SettingsStore::publish(const Configuration& configuration) {
  {
    const std::scoped_lock lock(mutex_);
    current_ = configuration;
  }
  changed_(configuration);
}

}  // namespace watchword::config
