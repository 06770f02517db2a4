#include <arpa/inet.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>

#include "base/text.hpp"
#include "base/url.hpp"
#include "config/configuration.hpp"
#include "config/keys/keys.hpp"
#include "config/limits.hpp"

namespace watchword::config {
namespace {

using namespace std::chrono_literals;

Address read_listen(const Field& field) {
  const auto address = parse_address(field.text());
  if (!address) field.refuse(address.error().message);
  return *address;
}

std::string read_token(const Field& field) {
  std::string token = field.text();
  if (!std::ranges::all_of(token, [](unsigned char letter) { return std::isgraph(letter) != 0; })) {
    field.refuse("goes in an HTTP header, so it may hold only ASCII letters, digits and punctuation");
  }
  return token;
}

std::vector<std::string> read_hosts(const Field& field) {
  std::vector<std::string> hosts = field.words();
  for (std::string& host : hosts) {
    if (host.find_first_of("/ @*") != std::string::npos) field.refuse("takes bare names, such as nvr.example.org");
    host = to_lower(host);
  }
  return hosts;
}

std::vector<std::string> read_proxies(const Field& field) {
  std::vector<std::string> proxies = field.words();
  for (std::string& proxy : proxies) {
    const int family = proxy.contains(':') ? AF_INET6 : AF_INET;
    in6_addr address{};
    std::array<char, INET6_ADDRSTRLEN> spelled{};
    if (inet_pton(family, proxy.c_str(), &address) != 1) field.refuse("takes IP addresses, such as 10.0.0.5");
    proxy = inet_ntop(family, &address, spelled.data(), spelled.size());
  }
  return proxies;
}

std::vector<std::string> read_frame_origins(const Field& field) {
  std::vector<std::string> origins = field.words();
  for (std::string& origin : origins) {
    const auto url = parse_url(to_lower(origin));
    if (!url || !is_among(url->scheme, {"http", "https"}) || !url->userinfo.empty() || url->rest.size() > 1 ||
        url->host.empty() ||
        url->host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-:") != std::string::npos) {
      field.refuse("takes origins with no path, such as http://homeassistant.local:8123");
    }
    origin = url->scheme + "://" + url->host;
  }
  return origins;
}

std::string read_restream_url(const Field& field) {
  std::string url = field.text();
  if (!url.starts_with("rtsp://") || !is_camera_url(url) || parse_url(url)->rest.contains('?'))
    field.refuse("must be the address of an RTSP server, such as rtsp://127.0.0.1:8554");
  while (url.ends_with('/')) url.pop_back();
  return url;
}

media::Hwaccel read_hwaccel(const Field& field) {
  const std::string text = field.text();
  const std::size_t colon = text.find(':');
  const std::string kind = to_lower(text.substr(0, colon));
  if (kind == "none" || kind == "off" || kind == "false") return {};
  if (kind != "vaapi" && kind != "cuda")
    field.refuse("must be none, vaapi or cuda, or name the device too, as in vaapi:/dev/dri/renderD129");
  return {kind, colon == std::string::npos ? "" : text.substr(colon + 1)};
}

std::string read_database(const Field& field) {
  std::string url = field.text();
  if (to_lower(url) == "sqlite") return {};
  if (!url.starts_with("postgresql://") && !url.starts_with("postgres://")) {
    field.refuse("must be a URL such as postgresql://user:password@host/name; leave it out to use SQLite");
  }
  return url;
}

Value declare_tls(Tls& tls) {
  return as::map({
      {"certificate", as::path(tls.certificate), "This PEM file holds the certificate and its chain.", trait::required},
      {"key", as::path(tls.key), "This PEM file holds the private key.", trait::required},
  });
}

Value declare_cluster(Cluster& cluster) {
  return as::map({
      {"address", as::custom(Value::Kind::text, cluster.address, read_listen).otherwise("`listen`"),
       "Other nodes reach this one at this `HOST:PORT`."},
      {"agent", declare_service_address(cluster.agent),
       "HAProxy's agent check is answered at this `HOST:PORT`. A port alone is on loopback."},
      {"drain", as::duration(cluster.drain, 0s, 1h),
       "After SIGTERM a node serves on for at most this long, if another can take over."},
  });
}

Value declare_shares(Shares& shares) {
  Value keys = as::map({
      {"cameras", as::share(shares.cameras), "The cameras are sure of this share."},
      {"speech", as::share(shares.speech), "Speech is sure of this share."},
  });
  return std::move(keys).then([&shares](const Field& field) {
    if (!field.has({"cameras"})) shares.cameras = std::min(shares.cameras, 1 - shares.speech);
    if (!field.has({"speech"})) shares.speech = std::min(shares.speech, 1 - shares.cameras);
    if (shares.cameras + shares.speech > 1 + 1e-9) field.refuse("cameras and speech add up to more than 100%");
  });
}

void check_camera(const Field& field) {
  if (const auto fault = id_fault(field.name())) field.refuse("a camera's id " + *fault);
  Camera camera;
  declare_camera(camera).read(field);
}

Value declare_shared_detector(Server& server) {
  const auto checked = std::make_shared<Analysis>();
  Value detector = declare_detector(*checked);
  detector.keys.push_back(
      {"device", declare_device(server.detector_device).otherwise("the top level's `device`"),
       "All detectors run here. It is set only in this section of the file, and a change needs a restart."});
  return std::move(detector).then([checked](const Field&) {});  // This keeps alive what the keys fill.
}

}  // namespace

Server default_server() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return {.node = name.data()};
}

Value declare_device(infer::Device& device) {
  const auto read = [](const Field& field) {
    return as::read_choice(field, {"cpu", "cuda"}) == 0 ? infer::Device::cpu : infer::Device::cuda;
  };
  return as::custom(Value::Kind::choice, device, read, device == infer::Device::cpu ? "cpu" : "cuda")
      .among({"cpu", "cuda"});
}

Value declare_service_address(std::optional<Address>& address) {
  const auto read = [](const Field& field) {
    const auto parsed = parse_address((field.text().contains(':') ? "" : "127.0.0.1:") + field.text());
    if (!parsed) field.refuse("must be a port, or HOST:PORT such as 0.0.0.0:10300");
    return *parsed;
  };
  return as::custom(Value::Kind::text, address, read).otherwise("off");
}

Value declare_file(Server& server, Alerts& alerts) {
  Tls tls;
  const auto device = std::make_shared<infer::Device>(server.detector_device);
  const auto read_tls = [&server](const Field& field) { declare_tls(server.tls.emplace()).read(field); };
  Value keys = as::map({
      {"cameras", as::named(limits::cameras, camera_description(), check_camera),
       "These keys stand under each camera's id.", trait::reloaded},
      {"detector", declare_shared_detector(server), "These settings hold for all cameras.", trait::reloaded},
      {"alerts", declare_alert_settings(alerts),
       "Rules pick events, and send them as [alerts](alerts.md) to webhooks and to MQTT.", trait::reloaded},
      {"listen", as::custom(Value::Kind::text, server.listen, read_listen, server.listen.text()),
       "The server listens at this `HOST:PORT`. Quote an IPv6 address, as in `\"[::1]:8420\"`. Any address but "
       "loopback needs [an account](accounts.md) or a `token`."},
      {"data", as::path(server.data).otherwise("`data` in the current folder"),
       "This [folder](storage.md) holds footage, events and changed settings."},
      {"key_file", as::path(server.key_file).otherwise("`WATCHWORD_KEY_FILE`, or `secrets.key` in the data folder"),
       "This file opens the [stored passwords](configuration.md#stored-passwords)."},
      {"node", as::text(server.node).otherwise("the host name"), "This is the server's name in the API."},
      {"token", as::text(server.token, read_token).otherwise("`WATCHWORD_TOKEN`, or none"),
       "This bearer token has an admin's rights. It is ASCII, with no spaces.", trait::secret},
      {"hosts", as::words(server.hosts, read_hosts),
       "The server may also be reached by these names, such as a proxy's."},
      {"proxies", as::words(server.proxies, read_proxies),
       "`X-Forwarded-For` is believed from these addresses of proxies on other machines."},
      {"frame_origins", as::words(server.frame_origins, read_frame_origins),
       "Pages of these origins may [show the viewer in a frame](streams.md#in-another-page)."},
      {"restream_url", as::text(server.restream_url, read_restream_url),
       "Each [stream link](streams.md#rtsp-and-webrtc) is also published to this MediaMTX.", trait::secret},
      {"tls", declare_tls(tls).read_by(read_tls),
       "With this section, HTTP and gRPC use TLS. A reload reads the same files again."},
      {"database", as::text(server.database, read_database).otherwise("SQLite in the data folder"),
       "Give a PostgreSQL URL. Servers with the same one [act as one](cluster.md).", trait::secret},
      {"speech", declare_speech(server), "These settings govern transcription."},
      {"device", declare_device(*device), "`cuda` [runs models on an NVIDIA GPU](performance.md)."},
      {"hwaccel", as::custom(Value::Kind::text, server.hwaccel, read_hwaccel, "none"),
       "`vaapi` or `cuda` [decodes video on a GPU](performance.md). It may name one, as in "
       "`vaapi:/dev/dri/renderD129`."},
      {"cluster", declare_cluster(server.cluster), "These settings are for [several machines](cluster.md)."},
      {"shares", declare_shares(server.shares),
       "The [shares of CPU time](overload.md) add up to at most 100%. One that is not given makes way."},
      {"pools", declare_pools(server.pools),
       "These keys stand under `speech`, `database` or `disk`, and size that [pool of workers](overload.md#pools).",
       trait::reloaded},
      {"storage", declare_storage(server.storage),
       "Past a limit [the oldest goes](recording.md), unless it is starred. Ages and sizes here need a unit, so that "
       "`14` cannot mean 14 seconds. A limit that would delete much at once waits a day, or for confirmation.",
       trait::reloaded},
  });
  return std::move(keys).then([&server, device](const Field& field) {
    if (!field.has({"detector", "device"})) server.detector_device = *device;
    if (!field.has({"speech", "device"})) server.speech.device = *device;
  });
}

const Value& file_description() {
  static const Value description = [] {
    Server server;
    Alerts alerts;
    return declare_file(server, alerts).read_by(nullptr);
  }();
  return description;
}

}  // namespace watchword::config
