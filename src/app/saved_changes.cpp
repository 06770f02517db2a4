#include "app/saved_changes.hpp"

#include <thread>

#include "base/log.hpp"
#include "config/changes.hpp"
#include "config/stored_secrets.hpp"
#include "store/scrub.hpp"
#include "store/setting_watch.hpp"

namespace watchword::app {
namespace {

using config::saved_changes_key;
using Need = config::KeyRing::Need;

const std::string key_boxes_key = "keys";
const std::string file_outline_key = "file outline";

bool has_readable_secret(const std::string& saved) {
  bool found = false;
  std::ignore = config::replace_secrets(saved, [&](std::string_view secret) {
    found = true;
    return std::string(secret);
  });
  return found;
}

}  // namespace

SavedChanges::SavedChanges(store::Database& database, const config::Server& settings)
    : database_(database),
      folder_(settings.data),
      keys_(settings.key_file.empty() ? settings.data / "secrets.key" : settings.key_file) {}

Result<config::Configuration> SavedChanges::load(const config::Configuration& declared) {
  const bool shared = !database_.node().empty();
  auto saved = read();
  // A node that runs gives a new one the keys at its next look.
  for (int looks = 8; shared && looks > 0 && saved && config::holds_encrypted(saved->decrypted); --looks) {
    std::this_thread::sleep_for(store::SettingWatch::interval);
    saved = read();
  }
  if (!saved) return std::unexpected(saved.error());
  known_ = *saved;
  outline_ = shared ? database_.local_setting(file_outline_key) : database_.setting(file_outline_key).value_or("");
  const auto configuration = declared.with_saved_changes(known_.decrypted, outline_);
  if (!configuration) return configuration;
  for (const std::string& warning : configuration->warnings()) log::warning("{}", warning);
  // A change that an edit of the file has overruled must stay overruled if that edit is undone.
  const Result<> written = write(configuration->saved_changes());
  if (!written && written.error().fault != Fault::conflict) log::warning("{}", written.error().message);
  take_note(*configuration);
  // An earlier run may have ended before this, and another node's write leaves the old text in this one's spool.
  if (!known_.stored.empty()) scrub();
  return configuration;
}

Result<std::optional<config::Configuration>> SavedChanges::catch_up(const config::Configuration& current) {
  const auto saved = read();
  if (!saved) return std::unexpected(saved.error());
  const bool same = saved->decrypted == known_.decrypted;
  auto newer = same ? current : current.with_saved_changes(saved->decrypted);
  if (!newer) return std::unexpected(newer.error());
  const bool was_readable = has_readable_secret(std::exchange(known_, *saved).stored);
  // The database may have been out of reach at the start.
  if (was_readable && write(newer->saved_changes())) scrub();
  take_note(*newer);
  return same ? std::nullopt : std::optional(std::move(*newer));
}

Result<> SavedChanges::save(const config::Configuration& changed) {
  return write(changed.saved_changes()).transform([&] { take_note(changed); });
}

Result<> SavedChanges::encrypt_stored() {
  return read().and_then([&](const Text& saved) {
    known_ = saved;
    return has_readable_secret(saved.stored) ? write(saved.decrypted).transform([&] { scrub(); }) : Result<>();
  });
}

Problems SavedChanges::problems() const {
  const std::scoped_lock lock(mutex_);
  return problems_;
}

Result<SavedChanges::Text> SavedChanges::read() {
  // The keys are stored before what they encrypt, and so are read after it. A node asks for them before it needs them.
  return database_.setting(saved_changes_key).transform([&](const std::string& stored) {
    std::ignore = exchange_keys(database_.node().empty() ? Need::nothing : Need::key_file);
    return Text{stored, keys_.cipher().decrypt_json(stored)};
  });
}

Result<> SavedChanges::write(const std::string& text) {
  const bool was_readable = has_readable_secret(known_.stored);
  if (text == known_.decrypted && !was_readable) return {};
  const config::Cipher& cipher = keys_.cipher();
  const Result<> keyed = has_readable_secret(text) ? exchange_keys(Need::key_to_encrypt) : Result<>();
  const auto encrypted = keyed.and_then(
      [&] { return config::replace_secrets(text, [&](std::string_view secret) { return cipher.encrypt(secret); }); });
  if (!encrypted) return std::unexpected(encrypted.error());
  const auto replace = [&](const std::string& stored) -> Result<std::string> {
    if (stored == known_.stored || cipher.decrypt_json(stored) == text) return *encrypted;
    return fail(Fault::conflict, "another node has changed the settings meanwhile; try again");
  };
  return database_.update_setting(saved_changes_key, replace).transform([&](const std::string& stored) {
    known_ = {stored, cipher.decrypt_json(stored)};
    if (!was_readable) return;
    log::info("the stored passwords are now encrypted; keep a copy of {} apart from the database's backups",
              keys_.file().string());
    if (const Result<> scrubbed = store::scrub_shared_settings(database_); !scrubbed) {
      log::warning("their earlier text stays in PostgreSQL until `VACUUM FULL settings`: {}", scrubbed.error().message);
    }
  });
}

Result<> SavedChanges::exchange_keys(Need need) {
  const auto exchange = [&](const std::string& boxes) {
    auto exchanged = keys_.exchange(boxes, need);
    key_fault_ = exchanged ? "" : exchanged.error().message;
    return exchanged;
  };
  const auto boxes = database_.setting(key_boxes_key);
  // Each write wakes all nodes, which then come here.
  return boxes.and_then(exchange).and_then([&](const std::string& exchanged) {
    if (exchanged == *boxes) return Result<>();
    return database_.update_setting(key_boxes_key, exchange).transform([](const std::string&) {});
  });
}

void SavedChanges::scrub() const {
  const Result<> scrubbed = store::scrub_local_settings(database_, folder_);
  if (!scrubbed)
    log::warning("earlier settings stay in the database until the next start: {}", scrubbed.error().message);
}

void SavedChanges::take_note(const config::Configuration& configuration) {
  if (std::string outline = configuration.file_outline(); !outline.empty() && outline != outline_) {
    const bool shared = !database_.node().empty();
    if (shared) database_.set_local_setting(file_outline_key, outline);
    if (shared || database_.update_setting(file_outline_key, [&](const std::string&) { return outline; }))
      outline_ = outline;
  }

  Problems found;
  for (const auto& [camera, what] : configuration.locked_secrets()) {
    found.push_back({.kind = "settings.password_locked",
                     .camera = camera,
                     .subject = camera.empty() ? what : "",
                     .message = formatted("The stored password of {} cannot be decrypted: its key is missing.", what),
                     .advice = formatted(
                         "Type the password again, or put the earlier {} back and restart the server{}.",
                         keys_.file().string(), database_.node().empty() ? "" : ", or start a node that has the key")});
  }
  if (!key_fault_.empty()) {
    found.push_back({.kind = "settings.key_file",
                     .message = formatted("Changes cannot be saved: {}.", key_fault_),
                     .advice = "Mend the key file, or name another with `key_file`, and restart the server."});
  }
  const std::scoped_lock lock(mutex_);
  problems_ = std::move(found);
}

}  // namespace watchword::app
