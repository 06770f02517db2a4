#include "server/wyoming/client_list.hpp"

#include <arpa/inet.h>

#include <algorithm>

#include "base/number.hpp"

namespace watchword::wyoming {
namespace {

using Network = ClientList::Network;

std::optional<Network> parse_network(const std::string& text) {
  const std::size_t slash = text.find('/');
  const std::string host = text.substr(0, std::min(slash, text.find('%')));
  const bool is_v6 = host.contains(':');
  Network network;
  if (inet_pton(AF_INET6, (is_v6 ? host : "::ffff:" + host).c_str(), network.bytes.data()) != 1) return std::nullopt;
  if (!is_v6 && !host.contains('.')) return std::nullopt;
  if (slash == std::string::npos) return network;

  const int width = is_v6 ? 128 : 32;
  const auto bits = parse_integer(text.substr(slash + 1));
  if (!bits || *bits < 0 || *bits > width) return std::nullopt;
  network.bits -= width - static_cast<int>(*bits);
  return network;
}

bool holds(const Network& network, const Network& address) {
  for (int bit = 0; bit < network.bits; ++bit) {
    if (((network.bytes[bit / 8] ^ address.bytes[bit / 8]) & (0x80 >> (bit % 8))) != 0) return false;
  }
  return true;
}

}  // namespace

Result<ClientList> ClientList::parse(std::span<const std::string> entries) {
  ClientList list;
  list.networks_ = {*parse_network("127.0.0.0/8"), *parse_network("::1")};
  for (const std::string& entry : entries) {
    const std::optional<Network> network = parse_network(entry);
    if (!network) {
      return fail(Fault::invalid,
                  "\"{}\" in `speech.wyoming_clients` must be an address or a network, such as 192.168.1.20 or "
                  "192.168.1.0/24",
                  entry);
    }
    list.networks_.push_back(*network);
  }
  return list;
}

bool ClientList::admits(const std::string& address) const {
  const std::optional<Network> client = parse_network(address);
  return client && std::ranges::any_of(networks_, [&](const Network& network) { return holds(network, *client); });
}

}  // namespace watchword::wyoming
