#include "app/saved_changes.hpp"

#include "base/log.hpp"

namespace watchword::app {
namespace {

const std::string saved_changes_key = "changes";

}  // namespace

Result<config::Configuration> SavedChanges::load(const config::Configuration& declared) {
  const auto configuration = database_.setting(saved_changes_key).and_then([&](std::string saved) {
    known_ = std::move(saved);
    return declared.with_saved_changes(known_);
  });
  if (!configuration) return configuration;
  for (const std::string& warning : configuration->warnings()) log::warning("{}", warning);
  // A change that an edit of the file has overruled must stay overruled if that edit is undone.
  const Result<> saved = save(*configuration);
  if (!saved && saved.error().fault != Fault::conflict) log::warning("{}", saved.error().message);
  return configuration;
}

Result<std::optional<config::Configuration>> SavedChanges::catch_up(const config::Configuration& current) {
  const auto saved = database_.setting(saved_changes_key);
  if (!saved) return std::unexpected(saved.error());
  if (*saved == known_) return std::nullopt;
  return current.with_saved_changes(*saved).transform([&](config::Configuration newer) {
    known_ = *saved;
    return std::optional(std::move(newer));
  });
}

Result<> SavedChanges::save(const config::Configuration& changed) {
  const std::string text = changed.saved_changes();
  if (text == known_) return {};
  const auto replace = [&](const std::string& stored) -> Result<std::string> {
    if (stored == known_ || stored == text) return text;
    return fail(Fault::conflict, "another node has changed the settings meanwhile; try again");
  };
  return database_.update_setting(saved_changes_key, replace).transform([&](std::string stored) {
    known_ = std::move(stored);
  });
}

}  // namespace watchword::app
