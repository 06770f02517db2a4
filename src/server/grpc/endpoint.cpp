#include "server/grpc/endpoint.hpp"

#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <memory>
#include <system_error>

namespace watchword::rpc {
namespace {

std::error_code try_to_bind(const addrinfo& found) {
  const int descriptor = socket(found.ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (descriptor < 0) return {errno, std::system_category()};
  const int enabled = 1;
  setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &enabled, sizeof enabled);
  const int error = bind(descriptor, found.ai_addr, found.ai_addrlen) == 0 ? 0 : errno;
  close(descriptor);
  return {error, std::system_category()};
}

}  // namespace

std::unexpected<Error> cannot_listen(const config::Address& address, std::string_view cause) {
  return fail(Fault::unavailable, "cannot listen for gRPC on {}:{}: {}; choose another address in `speech.grpc`",
              address.host, address.port, cause);
}

Result<Endpoint> find_endpoint(const config::Address& address) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> found(nullptr, freeaddrinfo);
  const int failure =
      getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, std::out_ptr(found));
  if (failure != 0) return cannot_listen(address, gai_strerror(failure));
  if (const std::error_code error = try_to_bind(*found)) return cannot_listen(address, error.message());

  std::array<char, NI_MAXHOST> numbers{};
  getnameinfo(found->ai_addr, found->ai_addrlen, numbers.data(), numbers.size(), nullptr, 0, NI_NUMERICHOST);
  const std::string host = numbers.data();
  return Endpoint{.target = formatted("{}:{}", host.contains(':') ? "[" + host + "]" : host, address.port),
                  .on_loopback = host == "::1" || host.starts_with("127.")};
}

}  // namespace watchword::rpc
