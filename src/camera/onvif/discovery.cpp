#include "camera/onvif/discovery.hpp"

#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <sstream>

#include "base/text.hpp"
#include "camera/onvif/session.hpp"

namespace watchword::onvif {
namespace {

constexpr std::chrono::milliseconds probe_interval{500};
constexpr int probe_rounds = 4;
constexpr std::size_t max_sightings = 256;

std::string new_message_id() {
  const std::string hex = sha256(random_bytes(16));
  return formatted("urn:uuid:{}-{}-4{}-8{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 3),
                   hex.substr(15, 3), hex.substr(18, 12));
}

std::string probe_message(const std::string& id, std::string_view type) {
  return formatted(
      R"(<?xml version="1.0" encoding="UTF-8"?><s:Envelope xmlns:s="http://www.w3.org/2003/05/soap-envelope" )"
      R"(xmlns:a="{0}/2004/08/addressing" xmlns:d="{0}/2005/04/discovery" )"
      R"(xmlns:tds="http://www.onvif.org/ver10/device/wsdl" )"
      R"(xmlns:dn="http://www.onvif.org/ver10/network/wsdl"><s:Header><a:MessageID>{1}</a:MessageID>)"
      R"(<a:To>urn:schemas-xmlsoap-org:ws:2005:04:discovery</a:To><a:Action>{0}/2005/04/discovery/Probe</a:Action>)"
      R"(</s:Header><s:Body><d:Probe><d:Types>{2}</d:Types></d:Probe></s:Body></s:Envelope>)",
      "http://schemas.xmlsoap.org/ws", id, type);
}

std::vector<std::string> list_items(const Xml& list) {
  std::istringstream text(list.text());
  return {std::istream_iterator<std::string>(text), {}};
}

std::string scope_value(const Xml& match, std::string_view name) {
  const std::string prefix = formatted("onvif://www.onvif.org/{}/", name);
  for (const std::string& scope : list_items(match["Scopes"])) {
    if (scope.starts_with(prefix)) return percent_decode(scope.substr(prefix.size(), 256));
  }
  return {};
}

/// A device lists an address for each of its networks. The one that it answered from is known to reach it.
std::optional<FoundDevice> read_match(const Xml& match, const std::string& sender) {
  std::string url;
  for (const std::string& listed : list_items(match["XAddrs"])) {
    const std::string moved = at_host(sender, listed);
    if (moved.starts_with("http") && (url.empty() || (moved == listed && !url.starts_with("http:")))) url = moved;
  }
  if (url.empty()) return std::nullopt;
  return FoundDevice{url, scope_value(match, "name"), scope_value(match, "hardware")};
}

/// A UDP socket, and where its probes go.
class Prober {
 public:
  explicit Prober(const addrinfo& to) : to_(to), socket_(socket(to.ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0)) {}
  Prober(const Prober&) = delete;
  Prober& operator=(const Prober&) = delete;
  ~Prober() { close(socket_); }

  bool send(const std::string& message) const {
    return sendto(socket_, message.data(), message.size(), 0, to_.ai_addr, to_.ai_addrlen) >= 0;
  }

  /// Cameras are often on a network of their own, which the default route does not lead to.
  bool send_on_every_network(const std::string& message) const {
    ifaddrs* first = nullptr;
    if (getifaddrs(&first) != 0) return false;
    const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> owner(first, freeifaddrs);
    bool sent = false;
    for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
      if (each->ifa_addr == nullptr || each->ifa_addr->sa_family != AF_INET) continue;
      if ((each->ifa_flags & IFF_MULTICAST) == 0) continue;
      const in_addr& own = reinterpret_cast<const sockaddr_in*>(each->ifa_addr)->sin_addr;
      sent |= setsockopt(socket_, IPPROTO_IP, IP_MULTICAST_IF, &own, sizeof own) == 0 && send(message);
    }
    return sent;
  }

  /// Waits a moment for a message, and gives it with its sender's host.
  std::pair<Xml, std::string> receive() const {
    pollfd wanted{socket_, POLLIN, 0};
    if (poll(&wanted, 1, 50) <= 0) return {};
    std::string message(65536, '\0');
    sockaddr_storage storage{};
    auto* sender = reinterpret_cast<sockaddr*>(&storage);
    socklen_t length = sizeof storage;
    message.resize(
        std::max<ssize_t>(0, recvfrom(socket_, message.data(), message.size(), MSG_DONTWAIT, sender, &length)));
    std::array<char, NI_MAXHOST> host{};
    if (getnameinfo(sender, length, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST) != 0) return {};
    return {Xml::parse(message)["Envelope"],
            storage.ss_family == AF_INET6 ? formatted("[{}]", host.data()) : host.data()};
  }

 private:
  const addrinfo& to_;
  const int socket_;
};

using Destination = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

Result<Destination> find_destination(std::string_view address) {
  const auto endpoint = read_endpoint(address, {});
  if (!endpoint) return std::unexpected(Error{Fault::invalid, endpoint.error().message, "address"});
  const Url url = *parse_url(endpoint->url);
  // A URL's port is for HTTP.
  const std::string port = port_suffix(url).empty() || address.contains("://") ? "3702" : port_suffix(url).substr(1);
  std::string host = host_name(url);
  if (host.starts_with('[')) host = host.substr(1, host.size() - 2);
  const addrinfo hints{.ai_family = host.contains(':') ? AF_INET6 : AF_INET, .ai_socktype = SOCK_DGRAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), port.c_str(), &hints, &found) == 0) return Destination(found, freeaddrinfo);
  return std::unexpected(Error{Fault::invalid, formatted("no host is named {}; check the spelling", host), "address"});
}

}  // namespace

Result<std::vector<FoundDevice>> discover(std::string_view address, const std::stop_token& stop) {
  const bool everywhere = trim(address).empty();
  const auto destination = find_destination(everywhere ? "239.255.255.250" : address);
  if (!destination) return std::unexpected(destination.error());
  const Prober prober(**destination);
  const auto send = [&](const std::string& id, std::string_view type) {
    const std::string probe = probe_message(id, type);
    return everywhere ? prober.send_on_every_network(probe) : prober.send(probe);
  };
  // The first type is ONVIF 1's and Profile S's, and a newer camera may know only the second. One probe that named both
  // would find only devices that know both.
  const std::string older_id = new_message_id();
  const std::string newer_id = new_message_id();
  std::vector<FoundDevice> sightings;
  const auto finished = [&] { return stop.stop_requested() || sightings.size() >= (everywhere ? max_sightings : 1); };
  // UDP loses messages, so the probe is repeated.
  for (int round = 0; round < probe_rounds && !finished(); ++round) {
    if (!send(older_id, "dn:NetworkVideoTransmitter") || !send(newer_id, "tds:Device")) {
      return fail(Fault::conflict,
                  "this server has no network that the search can go out on; type the camera's address");
    }
    for (const MonoTime end = mono_now() + probe_interval; mono_now() < end && !finished();) {
      const auto [envelope, sender] = prober.receive();
      const std::string answered = envelope["Header"]["RelatesTo"].text();
      if (answered != older_id && answered != newer_id) continue;
      for (const Xml& match : envelope["Body"]["ProbeMatches"].all("ProbeMatch")) {
        // Printers and file servers call themselves "Device" too.
        if (answered == newer_id && !match["Scopes"].text().contains("onvif://")) continue;
        const auto sighting = read_match(match, sender);
        if (!sighting || std::ranges::contains(sightings, sighting->url, &FoundDevice::url)) continue;
        if (sightings.size() < max_sightings) sightings.push_back(*sighting);
      }
    }
  }
  std::ranges::sort(sightings, {}, &FoundDevice::url);
  return sightings;
}

}  // namespace watchword::onvif
