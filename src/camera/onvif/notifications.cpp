// A pull point, as in section 9 of the ONVIF Core Specification.
#include "camera/onvif/notifications.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "base/wait.hpp"
#include "camera/onvif/device.hpp"

namespace watchword::onvif {
namespace {

constexpr std::string_view notification_space = "http://docs.oasis-open.org/wsn/b-2";
constexpr std::string_view manager_actions = "http://docs.oasis-open.org/wsn/bw-2/SubscriptionManager";

/// Doorbells have no standard topic. Reolink's is called Visitor.
std::optional<Notice> notice_in(const std::string& topic) {
  const auto has = [lower = to_lower(topic)](const char* word) { return lower.contains(word); };
  if (has("doorbell") || has("visitor") || has("callbutton")) return Notice::doorbell;
  if (has("motion")) return Notice::motion;
  return std::nullopt;
}

/// WS-Addressing's headers.
std::string addressing(const std::string& action, const std::string& address) {
  constexpr std::string_view space = "http://www.w3.org/2005/08/addressing";
  const auto element = [&](std::string_view name, const std::string& text) {
    return text_element(name, text).insert(1 + name.size(), formatted(R"( xmlns="{}")", space));
  };
  return element("Action", action) + element("To", address);
}

/// Tells when each of a camera's states turns on.
class NoticeFilter {
 public:
  std::optional<Notice> take(const Xml& notification) {
    constexpr std::size_t most_states = 256;
    std::string key = notification["Topic"].text();
    const auto notice = notice_in(key);
    if (!notice) return std::nullopt;
    const Xml message = notification["Message"]["Message"];
    for (const Xml& item : message["Source"].all("SimpleItem")) key += " " + item.attribute("Value");
    const std::string operation = message.attribute("PropertyOperation");
    const auto says = [&](std::initializer_list<std::string_view> words) {
      return std::ranges::any_of(message["Data"].all("SimpleItem"),
                                 [&](const Xml& item) { return is_among(to_lower(item.attribute("Value")), words); });
    };
    const bool on = says({"true", "1", "active"});
    if (operation == "Deleted" || (!on && says({"false", "0", "inactive"}))) {
      active_.erase(key);
      return std::nullopt;
    }
    if (operation.empty() || !on) return operation == "Initialized" ? std::nullopt : notice;
    if (active_.size() >= most_states) active_.clear();
    // A doorbell may never say that its ring is over.
    const bool begins = active_.insert(key).second || notice == Notice::doorbell;
    return begins && operation != "Initialized" ? notice : std::nullopt;
  }

 private:
  std::set<std::string> active_;
};

class PullPoint {
 public:
  PullPoint(Session& session, const Device& device, const Xml& reference)
      : session_(session),
        advertised_(reference["Address"].text()),
        url_(service_url(device.events.url, device.advertised_events, advertised_)),
        parameters_(reference["ReferenceParameters"].inner_xml()) {}

  Result<Xml> pull(const std::stop_token& stop) {
    return call(events_space, formatted("{}/PullPointSubscription", events_space), "PullMessages",
                "<Timeout>PT2S</Timeout><MessageLimit>100</MessageLimit>", stop);
  }

  Result<Xml> manage(std::string_view operation, std::string_view arguments, const std::stop_token& stop) {
    return call(notification_space, manager_actions, operation, arguments, stop);
  }

 private:
  Result<Xml> call(std::string_view space, std::string_view actions, std::string_view operation,
                   std::string_view arguments, const std::stop_token& stop) {
    if (url_.empty()) return fail(Fault::conflict, "the camera gave no address for its events");
    const std::string action = formatted("{}/{}Request", actions, operation);
    return session_.call({space, url_, action, addressing(action, advertised_) + parameters_}, operation, arguments,
                         stop);
  }

  Session& session_;
  const std::string advertised_;
  const std::string url_;
  const std::string parameters_;
};

Result<> pull_until_failure(PullPoint& point, const std::stop_token& stop, const std::function<void()>& subscribed,
                            const std::function<void(Notice)>& take) {
  NoticeFilter filter;
  for (MonoTime renewed = mono_now(); !stop.stop_requested();) {
    const MonoTime asked = mono_now();
    const auto reply = point.pull(stop);
    if (!reply) return std::unexpected(reply.error());
    subscribed();
    for (const Xml& notification : reply->all("NotificationMessage")) {
      if (const auto notice = filter.take(notification)) take(*notice);
    }
    // Pulling keeps a subscription alive on most cameras, and some refuse this.
    if (mono_now() - renewed > std::chrono::seconds(30)) {
      std::ignore = point.manage("Renew", "<TerminationTime>PT60S</TerminationTime>", stop);
      renewed = mono_now();
    }
    // Some answer at once, whether or not they have news.
    sleep_until(asked + std::chrono::milliseconds(250), stop);
  }
  return {};
}

Result<> subscribe_and_pull(Session& session, const std::stop_token& stop, const std::function<void()>& subscribed,
                            const std::function<void(Notice)>& take) {
  const auto device = read_device(session, stop);
  if (!device) return std::unexpected(device.error());
  Port port = device->events;
  if (port.url.empty()) return fail(Fault::conflict, "the camera offers no ONVIF events");
  port.action = formatted("{}/EventPortType/CreatePullPointSubscriptionRequest", events_space);
  port.headers = addressing(port.action, device->advertised_events);
  const auto made =
      session.call(port, "CreatePullPointSubscription", "<InitialTerminationTime>PT60S</InitialTerminationTime>", stop);
  if (!made) return std::unexpected(made.error());
  PullPoint point(session, *device, (*made)["SubscriptionReference"]);
  Result<> pulled = pull_until_failure(point, stop, subscribed, take);
  // A camera has few subscriptions to give. After a stop, this one runs out by itself.
  if (!pulled && !is_wrong_login(pulled.error())) std::ignore = point.manage("Unsubscribe", "", stop);
  return pulled;
}

}  // namespace

Result<> follow_notifications(const Endpoint& endpoint, const std::stop_token& stop,
                              const std::function<void()>& subscribed, const std::function<void(Notice)>& take) {
  Session session(endpoint);
  return subscribe_and_pull(session, stop, subscribed, take).transform_error([](Error error) {
    // Cameras lock an account after a few wrong logins.
    if (is_wrong_login(error)) error.retry_after = std::chrono::hours(1);
    return error;
  });
}

}  // namespace watchword::onvif
