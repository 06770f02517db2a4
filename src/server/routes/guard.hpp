#pragma once

#include <optional>
#include <set>

#include "access/gate.hpp"
#include "config/config.hpp"
#include "server/http/http.hpp"

namespace watchword::server {

/// Keeps out other people's web pages, and strangers. Safe on any thread; nothing here waits.
class Guard {
 public:
  Guard(const config::Server& settings, const access::Gate& gate, bool on_loopback);

  /// The answer for a request that may not pass.
  std::optional<Response> refusal(const Request& request) const;

  /// Absent for a stranger.
  std::optional<access::Caller> identify(const Request& request) const;

  /// The one whose secret the request's address has. With any such secret, no other login counts.
  std::optional<access::Link> link_of(const Request& request) const;

  /// Only a listed proxy, or one on this machine, is believed, and of its list only the entry that it added.
  std::string client_address(const Request& request) const;

  const access::Gate& gate() const { return gate_; }

  /// Lets a browser that has shown the server's token send it with pictures, video and WebSockets too.
  Response start_session() const;

  /// Ends what start_session() began. Empty if the request has no such cookie.
  std::optional<Response> end_session(const Request& request) const;

 private:
  access::Credentials credentials_of(const Request& request) const;

  /// The name of the cookie that stands for the server's token, or empty. Any node behind a balancer may have set it.
  std::string token_cookie(const Request& request) const;

  const access::Gate& gate_;
  bool on_loopback_;
  std::set<std::string> own_names_;
  std::set<std::string> listed_names_;
  std::vector<std::string> proxies_;
  std::string cookie_name_;
  std::string cookie_value_;
};

/// A 204 that sets a cookie which scripts cannot read and other sites cannot send. An empty value removes it.
Response cookie_reply(const std::string& name, const std::string& value);

}  // namespace watchword::server
