#include "alerts/keys.hpp"

#include <openssl/evp.h>
#include <openssl/hmac.h>

#include <nlohmann/json.hpp>

#include "access/secrets.hpp"
#include "base/format.hpp"
#include "base/number.hpp"
#include "store/database.hpp"

namespace watchword::alerts {
namespace {

const std::string secrets_setting = "alert secrets";
const std::string boxes_setting = "keys";
constexpr std::size_t most_secrets = 32;

std::vector<std::string> secret_list(const std::string& text) {
  std::vector<std::string> texts;
  for (const auto& each : nlohmann::json::parse(text, nullptr, false)) {
    if (each.is_string()) texts.push_back(each.get<std::string>());
  }
  return texts;
}

std::string link_signature(const std::string& secret, const std::string& path, const std::string& expires) {
  const std::string digest = hmac(hmac(secret, "links"), expires + '\n' + path);
  return config::to_hex({reinterpret_cast<const unsigned char*>(digest.data()), 16});
}

}  // namespace

std::string hmac(std::string_view key, std::string_view message) {
  std::string digest(32, '\0');
  HMAC(EVP_sha256(), std::to_address(key.begin()), static_cast<int>(key.size()),
       reinterpret_cast<const unsigned char*>(std::to_address(message.begin())), message.size(),
       reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  return digest;
}

Result<> Keys::refresh(bool needed) {
  const std::scoped_lock storing(store_mutex_);
  const auto add_one = [&](const std::string& stored) -> Result<std::string> {
    std::vector<std::string> all = secret_list(stored);
    if (all.size() >= most_secrets) all.erase(all.begin());
    all.push_back(ring_.cipher().encrypt(access::random_text(32)));
    return nlohmann::json(all).dump();
  };
  Result<> done = load().and_then([&]() -> Result<> {
    if (!needed || !secrets().empty()) return {};
    return exchange(config::KeyRing::Need::key_to_encrypt)
        .and_then([&] { return database_.update_setting(secrets_setting, add_one); })
        .and_then([&](const std::string&) { return load(); });
  });
  const std::scoped_lock lock(mutex_);
  if (!secrets_.empty()) fault_.clear();
  if (needed && secrets_.empty() && !done) fault_ = done.error().message;
  return done;
}

Result<> Keys::exchange(config::KeyRing::Need need) {
  const auto edit = [&](const std::string& boxes) { return ring_.exchange(boxes, need); };
  const auto boxes = database_.setting(boxes_setting);
  return boxes.and_then(edit).and_then([&](const std::string& exchanged) -> Result<> {
    if (exchanged == *boxes) return {};
    return database_.update_setting(boxes_setting, edit).transform([](const std::string&) {});
  });
}

Result<> Keys::load() {
  return database_.setting(secrets_setting).transform([&](const std::string& stored) {
    if (stored.empty()) return;
    std::ignore = exchange(config::KeyRing::Need::nothing);
    std::vector<std::string> opened = secret_list(ring_.cipher().decrypt_json(stored));
    std::erase_if(opened, config::holds_encrypted);
    const std::scoped_lock lock(mutex_);
    secrets_ = std::move(opened);
  });
}

std::vector<std::string> Keys::secrets() const {
  const std::scoped_lock lock(mutex_);
  return secrets_;
}

std::string Keys::sign(const std::string& path, UtcTime expires) const {
  const auto known = secrets();
  if (known.empty()) return path;
  const std::string second = std::to_string((to_epoch_ms(expires) + 999) / 1000);
  return formatted("{}?expires={}&signature={}", path, second, link_signature(known.front(), path, second));
}

Result<> Keys::check(const std::string& path, const std::string& expires, const std::string& signature,
                     UtcTime now) const {
  const auto made_it = [&](const std::string& secret) {
    return access::is_secret(signature, link_signature(secret, path, expires));
  };
  if (std::ranges::none_of(secrets(), made_it))
    return fail(Fault::forbidden, "this link has been altered, or is not from this server");
  if (parse_integer(expires).value_or(0) <= to_epoch_ms(now) / 1000)
    return fail(Fault::forbidden, "this link has expired; the viewer may still have what it showed");
  return {};
}

Problems Keys::problems() const {
  const std::scoped_lock lock(mutex_);
  if (fault_.empty()) return {};
  return {{.kind = "alerts.no_key",
           .message = formatted("The links in alerts need a login, since no key can be stored: {}.", fault_),
           .advice = "Mend the key file or the database, and restart the server.",
           .severity = Problem::Severity::warning}};
}

}  // namespace watchword::alerts
