#include "config/stored_secrets.hpp"

#include "base/url.hpp"
#include "config/changes.hpp"
#include "config/cipher.hpp"
#include "config/client_input.hpp"
#include "config/keys/keys.hpp"
#include "config/webhooks.hpp"

namespace watchword::config {
namespace {

bool declares_secret(const Value& value, const std::string& name) {
  if (!value.item.empty()) return declares_secret(value.item[0], name);
  return std::ranges::any_of(value.keys, [&](const Setting& key) {
    return (key.name == name && key.is(trait::secret)) || declares_secret(key.value, name);
  });
}

}  // namespace

Result<std::string> replace_secrets(std::string_view saved,
                                    const std::function<std::string(std::string_view)>& replace) try {
  const auto secret = [&](std::string_view text) {
    // "***" stands for a password that the file supplies.
    return text.empty() || text == "***" || is_encrypted(text) ? std::string(text) : replace(text);
  };
  const auto replace_value = [&](const std::string& key, nlohmann::json& value) {
    const bool is_url = std::ranges::contains(url_keys(), key);
    if (!is_url && !declares_secret(camera_description(), key) && !declares_secret(alerts_description(), key))
      return false;
    if (value.is_string()) {
      const std::string text = value;
      value = is_url ? replace_url_passwords(text, [&](const UrlPassword& each) { return secret(each.text); })
                     : secret(text);
    }
    return true;
  };

  Changes changes = Changes::parse(saved);
  for (CameraChanges& camera : changes.cameras) {
    camera.removed = secret(camera.removed);
    camera.login = secret(camera.login);
    for (auto& [key, change] : camera.keys) {
      if (replace_value(key, change.patch)) change.file = secret(change.file);
    }
  }
  for (auto& [name, change] : changes.alerts) {
    if (name != "mqtt" && !name.starts_with("webhooks.")) continue;
    change.file = secret(change.file);
    for (const auto& [key, value] : change.patch.items()) replace_value(key, value);
    if (name == "mqtt" || !change.patch.is_object()) continue;
    if (const auto headers = change.patch.find("headers"); headers != change.patch.end()) {
      for (nlohmann::json& value : *headers) {
        if (value.is_string()) value = secret(value.get<std::string>());
      }
    }
    // Where nothing signs, the address is all that keeps others out.
    const nlohmann::json url = change.patch.value("url", nlohmann::json());
    if (url.is_string() && (change.patch.contains("preset") || !change.patch.contains("secret")))
      change.patch["url"] = replace_url_key(url.get<std::string>(), secret);
  }
  return changes.text();
} catch (const Refusal& refusal) {
  return fail(Fault::invalid, "{}", refusal.what());
}

}  // namespace watchword::config
