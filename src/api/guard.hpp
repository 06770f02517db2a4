#pragma once

#include <optional>
#include <set>

#include "api/http.hpp"
#include "config/config.hpp"

namespace watchword::api {

/// Keeps out other people's web pages, and clients without the token.
class Guard {
 public:
  explicit Guard(const config::Server& settings);

  /// The answer for a request that may not pass.
  std::optional<Response> refusal(const Request& request) const;

  /// Lets a browser that has shown the token send it with pictures, video and WebSockets too.
  Response start_session() const;

 private:
  bool has_token(const Request& request) const;

  std::set<std::string> own_names_;
  std::set<std::string> listed_names_;
  std::string token_;
  std::string cookie_;
};

}  // namespace watchword::api
