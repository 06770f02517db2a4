#pragma once

#include <array>
#include <span>
#include <vector>

#include "base/error.hpp"

namespace watchword::wyoming {

/// Who may connect: loopback, and the addresses or networks named, such as 192.168.1.20 or fd00::/8.
class ClientList {
 public:
  static Result<ClientList> parse(std::span<const std::string> entries);

  bool admits(const std::string& address) const;

  /// IPv4 is held as it is mapped into IPv6, which is how a listener on [::] sees it.
  struct Network {
    std::array<unsigned char, 16> bytes{};
    int bits = 128;
  };

 private:
  std::vector<Network> networks_;
};

}  // namespace watchword::wyoming
