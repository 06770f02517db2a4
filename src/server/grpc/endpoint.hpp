#pragma once

#include "base/error.hpp"
#include "config/config.hpp"

namespace watchword::rpc {

struct Endpoint {
  std::string target;  ///< In numbers, such as "[::1]:50051".
  bool on_loopback = false;
};

/// Resolves an address and makes sure that it is free, without opening it. gRPC does not tell why it cannot listen.
Result<Endpoint> find_endpoint(const config::Address& address);

std::unexpected<Error> cannot_listen(const config::Address& address, std::string_view cause);

}  // namespace watchword::rpc
