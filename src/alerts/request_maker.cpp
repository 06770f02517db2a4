#include "alerts/request_maker.hpp"

#include "alerts/push/web_push.hpp"
#include "base/log.hpp"
#include "camera/analysis/thumbnail.hpp"
#include "store/visit_outbox.hpp"
#include "store/visits.hpp"

namespace watchword::alerts {

Result<Request> RequestMaker::prepare(const std::string& receiver, const config::Webhook& webhook,
                                      const std::string& id, Notice notice) const try {
  if (receiver.starts_with(device_prefix)) return prepare_push(receiver, notice);
  if (uploads_pictures(webhook)) notice.jpeg = picture_of(notice);
  if (notice.quiet) notice.remote = store::remote_message(database_, notice.visit, receiver).value_or("");
  return request_for(webhook, id, notice);
} catch (const std::exception& error) {
  return fail(Fault::internal, "the message could not be made: {}", error.what());
}

Result<Request> RequestMaker::prepare_push(const std::string& receiver, const Notice& notice) const {
  const config::Configuration configuration = settings_.current();
  const auto devices = devices_.current(configuration.alerts());
  const auto found = std::ranges::find_if(devices, [&](const auto& each) { return each.second.name == receiver; });
  // Only a test is about no camera and no failure.
  const bool is_test = notice.camera.empty() && !notice.of_health;
  if (found == devices.end() || !(is_test || found->second.may_hear(notice.camera, notice.of_health)))
    return fail(Fault::forbidden, "its account no longer has the right to it");
  const Device& device = found->first;
  const auto secrets = keys_.secrets();
  const auto secret = std::ranges::find(secrets, device.server_key, push_public_key);
  if (secret == secrets.end()) return fail(Fault::unavailable, "the key that it subscribed with is missing");

  // Apple refuses a contact that is not on the internet.
  const std::string& url = configuration.alerts().public_url;
  const std::string contact = url.starts_with("https://") ? url : "mailto:watchword@example.org";
  return encrypt_push(device.p256dh, device.auth, push_text(notice)).transform([&](std::string sealed) {
    return Request{.call = {.url = device.endpoint,
                            .headers = {"Authorization: " + vapid_authorization(*secret, push_origin(device.endpoint),
                                                                                contact, utc_now()),
                                        "Content-Encoding: aes128gcm", "Content-Type: application/octet-stream",
                                        "TTL: 86400", notice.quiet ? "Urgency: normal" : "Urgency: high"},
                            .body = std::move(sealed)},
                   .is_push = true};
  });
}

std::string RequestMaker::picture_of(const Notice& notice) const {
  const auto masked = [&](Result<std::string> jpeg, const events::Event& event, UtcTime time) {
    if (!jpeg || jpeg->empty()) return std::string();
    const auto masks = fleet_.masks(notice.camera, {time, time + UtcTime::duration(1)});
    return camera::mask_thumbnail(std::move(*jpeg), event, masks).value_or("");
  };
  std::int64_t pictured = notice.event;
  if (notice.visit != 0) {
    const store::Visits visits(database_);
    const auto page = visits.find_one(notice.visit);
    if (!page) return {};
    const events::VisitPicture& picture = page->visits.front().picture;
    if (std::string jpeg = masked(visits.picture(notice.visit), {}, picture.time); !jpeg.empty()) return jpeg;
    pictured = picture.event;
  }
  if (pictured == 0) return {};
  const auto event = database_.event(pictured);
  return event ? masked(database_.thumbnail(pictured), *event, event->time) : "";
}

void RequestMaker::settle(const std::string& receiver, std::int64_t visit, const Receipt& receipt) const {
  if (visit != 0 && !receipt.remote.empty())
    std::ignore = store::set_remote_message(database_, visit, receiver, receipt.remote);
  if (receipt.gone && receiver.starts_with(device_prefix) && devices_.remove(receiver))
    log::info("a device has ended its notifications");
}

}  // namespace watchword::alerts
