#include "access/certificate_pins.hpp"

#include <nlohmann/json.hpp>

#include "base/log.hpp"
#include "base/text.hpp"
#include "base/wait.hpp"
#include "sched/lane.hpp"
#include "store/database.hpp"

namespace watchword::access {
namespace {

using Pins = CertificatePins::Pins;

const std::string certificates_key = "certificates";

Result<Pins> parse_pins(const std::string& text) try {
  Pins pins;
  for (const auto stored = nlohmann::json::parse(text.empty() ? "{}" : text);
       const auto& [address, pin] : stored.items()) {
    pins[address] = {pin.at("fingerprint"), pin.at("offered")};
  }
  return pins;
} catch (const nlohmann::json::exception&) {
  return fail(Fault::internal, "the cameras' stored certificates are damaged; restore the database from a backup");
}

std::string text_of_pins(const Pins& pins) {
  auto stored = nlohmann::json::object();
  for (const auto& [address, pin] : pins)
    stored[address] = {{"fingerprint", pin.fingerprint}, {"offered", pin.offered}};
  return stored.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// False if it is refused. One that an authority vouched for is pinned too, or anyone could later sign their own.
bool note_certificate(Pins& pins, const Certificate& shown) {
  CertificatePins::Pin& pin = pins[shown.address];
  const bool accepted = shown.vouched || pin.fingerprint.empty() || pin.fingerprint == shown.fingerprint;
  pin = {accepted ? shown.fingerprint : pin.fingerprint, accepted ? "" : shown.fingerprint};
  return accepted;
}

/// Tools and cameras differ in case and separators.
std::string digits_of_fingerprint(std::string_view fingerprint) {
  std::string digits = to_lower(trim(fingerprint));
  std::erase_if(digits, [](char letter) { return letter == ':' || letter == ' '; });
  return digits;
}

}  // namespace

CertificatePins::CertificatePins(store::Database& database)
    : database_(database), thread_(std::bind_front(&CertificatePins::keep_storing, this)) {}

Result<> CertificatePins::refresh() { return exchange_with_database({}); }

Result<> CertificatePins::accept(std::string_view fingerprint) {
  const std::string digits = digits_of_fingerprint(fingerprint);
  return exchange_with_database([&](Pins& pins) -> Result<> {
    bool known = false;
    for (auto& [address, pin] : pins) {
      if (!pin.offered.empty() && digits_of_fingerprint(pin.offered) == digits) pin = {pin.offered};
      known = known || digits_of_fingerprint(pin.fingerprint) == digits;
    }
    if (known) return {};
    return std::unexpected(Error{
        Fault::not_found, "no camera offers a certificate with this fingerprint; take the one in the camera's error",
        "fingerprint"});
  });
}

Pins CertificatePins::pins() const {
  const std::scoped_lock lock(mutex_);
  return pins_;
}

Result<> CertificatePins::verify(const Certificate& shown) {
  const std::scoped_lock lock(mutex_);
  if (pins_.size() >= most_addresses && !pins_.contains(shown.address)) {
    if (shown.vouched) return {};
    return fail(Fault::conflict, "{} certificates are pinned, which is the most; give the camera one from an authority",
                most_addresses);
  }
  const Pin before = pins_[shown.address];
  const bool accepted = note_certificate(pins_, shown);
  if (before.fingerprint.empty() && !shown.vouched) {
    log::info("pinned the certificate of {}: SHA-256 {}", shown.address, shown.fingerprint);
  }
  if (pins_[shown.address] != before) {
    if (accepted) unstored_.erase({shown.address, true});
    unstored_[{shown.address, !accepted}] = shown;
    news_.notify_all();
  }
  if (accepted) return {};
  // Viewers read a camera's error, so it names no address.
  return fail(Fault::unavailable,
              "its certificate has changed to SHA-256 {}, so the login was not sent; if the camera was reset or "
              "replaced, trust the new certificate in the viewer, or with POST /api/v1/certificates/trust",
              shown.fingerprint);
}

Result<> CertificatePins::exchange_with_database(const Edit& edit) {
  const std::scoped_lock turn(database_mutex_);
  std::unique_lock lock(mutex_);
  const Sightings taken = unstored_;
  lock.unlock();
  const auto edit_text = [&](const std::string& text) {
    return parse_pins(text).and_then([&](Pins pins) {
      for (const auto& [key, shown] : taken) note_certificate(pins, shown);
      return (edit ? edit(pins) : Result<>()).transform([&] { return text_of_pins(pins); });
    });
  };
  const auto text = edit || !taken.empty() ? database_.update_setting(certificates_key, edit_text)
                                           : database_.setting(certificates_key);
  return text.and_then(parse_pins).transform([&](Pins stored) {
    lock.lock();
    std::erase_if(unstored_, [&](const auto& entry) {
      return taken.contains(entry.first) && taken.at(entry.first).fingerprint == entry.second.fingerprint;
    });
    for (const auto& [key, shown] : unstored_) note_certificate(stored, shown);
    pins_ = std::move(stored);
  });
}

void CertificatePins::keep_storing(const std::stop_token& stop) {
  sched::named_thread("certificates")();
  const auto await_news = [&] {
    std::unique_lock lock(mutex_);
    return news_.wait(lock, stop, [this] { return !unstored_.empty(); });
  };
  while (await_news()) {
    if (!refresh() && !sleep_until(mono_now() + std::chrono::seconds(1), stop)) return;
  }
}

}  // namespace watchword::access
