#include "alerts/push/devices.hpp"

#include "alerts/push/web_push.hpp"
#include "base/json_object.hpp"
#include "base/text.hpp"
#include "store/database.hpp"

namespace watchword::alerts {
namespace {

const std::string devices_setting = "push devices";

Result<std::vector<Device>> parse_devices(const std::string& text) try {
  std::vector<Device> devices;
  for (const Json& each : text.empty() ? Json::array() : Json::parse(text)) {
    devices.push_back({each.at("endpoint"), each.at("p256dh"), each.at("auth"), each.at("server_key"), each.at("user"),
                       each.at("login")});
  }
  return devices;
} catch (const Json::exception&) {
  return fail(Fault::invalid, "the push subscriptions in the database are damaged; restore a backup");
}

std::string devices_text(const std::vector<Device>& devices) {
  Json all = Json::array();
  for (const auto& [endpoint, p256dh, auth, server_key, user, login] : devices) {
    all.push_back({{"endpoint", endpoint},
                   {"p256dh", p256dh},
                   {"auth", auth},
                   {"server_key", server_key},
                   {"user", user},
                   {"login", login}});
  }
  return json_text(all);
}

}  // namespace

std::string Device::name() const { return device_prefix + sha256(endpoint).substr(0, 16); }

std::string push_origin(const std::string& endpoint) {
  if (!endpoint.starts_with("https://") && !endpoint.starts_with("http://")) return {};
  const std::size_t start = endpoint.find("://") + 3;
  const std::size_t end = endpoint.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-:", start);
  const bool printable = std::ranges::all_of(endpoint, [](char letter) { return letter > ' ' && letter <= '~'; });
  return printable && end != std::string::npos && end > start && endpoint[end] == '/' ? endpoint.substr(0, end) : "";
}

bool is_push_service(const std::string& endpoint, const std::vector<std::string>& hosts) {
  const std::string origin = push_origin(endpoint);
  if (origin.empty()) return false;
  const std::string host = origin.substr(origin.find("://") + 3);
  if (std::ranges::contains(hosts, host, to_lower)) return true;
  constexpr std::array makers{".push.services.mozilla.com", ".push.apple.com", ".notify.windows.com"};
  return origin.starts_with("https:") && !host.contains(':') &&
         (host == "fcm.googleapis.com" || host == "jmt17.google.com" ||
          std::ranges::any_of(makers, [&](const char* maker) { return host.ends_with(maker); }));
}

Result<> Devices::refresh() {
  const std::scoped_lock storing(store_mutex_);
  return database_.setting(devices_setting).and_then(parse_devices).transform([&](std::vector<Device> stored) {
    const std::scoped_lock lock(mutex_);
    devices_ = std::move(stored);
  });
}

Result<> Devices::add(Device device, const access::Caller& caller, const config::Alerts& alerts) {
  if (push_origin(device.endpoint).empty())
    return std::unexpected(Error{Fault::invalid, "endpoint must be the address that the browser gave", "endpoint"});
  if (!caller.rights.is_owner() && !is_push_service(device.endpoint, alerts.push_hosts)) {
    return fail(Fault::forbidden, "{} is not a known push service; an admin can add it to `alerts.push_hosts`",
                push_origin(device.endpoint));
  }
  if (const auto sample = encrypt_push(device.p256dh, device.auth, ""); !sample) return std::unexpected(sample.error());
  device.user = caller.name;
  const auto login = login_of(device);
  if (!login) return fail(Fault::forbidden, "this login has ended");
  device.login = login->first;
  // Another node may have a newer account, whose devices must not be taken for stale.
  if (Result<> known = gate_.accounts().refresh(); !known) return known;
  return change([&](std::vector<Device>& devices) -> Result<> {
    std::erase_if(devices, [&](const Device& each) { return each.endpoint == device.endpoint || !holds(each); });
    if (std::cmp_greater_equal(std::ranges::count(devices, device.user, &Device::user), most_of_one_account))
      devices.erase(std::ranges::find(devices, device.user, &Device::user));
    if (devices.size() >= most)
      return fail(Fault::conflict, "{} devices have notifications on, which is the limit", most);
    devices.push_back(device);
    return {};
  });
}

Result<> Devices::remove(const std::string& name) {
  return change([&](std::vector<Device>& devices) {
    std::erase_if(devices, [&](const Device& each) { return each.name() == name; });
    return Result<>();
  });
}

Result<> Devices::change(const std::function<Result<>(std::vector<Device>&)>& edit) {
  const auto replace = [&](const std::string& text) {
    return parse_devices(text).and_then(
        [&](std::vector<Device> devices) { return edit(devices).transform([&] { return devices_text(devices); }); });
  };
  // Each write wakes all nodes, and a viewer names its subscription whenever it opens.
  if (const auto stored = database_.setting(devices_setting); stored && replace(*stored) == *stored) return refresh();
  return database_.update_setting(devices_setting, replace).and_then([&](const std::string&) { return refresh(); });
}

std::optional<std::pair<std::string, access::Rights>> Devices::login_of(const Device& device) const {
  const auto accounts = gate_.accounts().snapshot();
  if (device.user.empty()) {
    if (token_.empty() && !accounts->list.users.empty()) return std::nullopt;
    return std::pair(sha256(device.endpoint + '\n' + token_), access::Rights());
  }
  const access::User* user = accounts->list.find(device.user);
  if (user == nullptr) return std::nullopt;
  return std::pair(sha256(user->id + '\n' + user->password_hash), user->rights);
}

bool Devices::holds(const Device& device) const {
  const auto login = login_of(device);
  return login && login->first == device.login;
}

std::vector<std::pair<Device, Receiver>> Devices::current(const config::Alerts& alerts) const {
  std::vector<std::pair<Device, Receiver>> found;
  const std::scoped_lock lock(mutex_);
  for (const Device& device : devices_) {
    const auto login = login_of(device);
    if (!login || login->first != device.login) continue;
    if (!login->second.is_owner() && !is_push_service(device.endpoint, alerts.push_hosts)) continue;
    // Safari shows an update as a further notification.
    const bool takes_updates = !push_origin(device.endpoint).ends_with(".push.apple.com");
    found.emplace_back(device, Receiver{device.name(), takes_updates, login->second});
  }
  return found;
}

}  // namespace watchword::alerts
