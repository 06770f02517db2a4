#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "api/outlet.hpp"

namespace watchword::api {

using Fields = std::map<std::string, std::string, std::less<>>;

/// Empty when there is no such field.
std::string field(const Fields& fields, std::string_view name);

struct Request {
  std::string method;
  std::vector<std::string> path;  ///< Its segments, decoded.
  Fields query;
  Fields headers;  ///< By lower-case name.
  std::string body;
  bool wants_websocket = false;

  /// Sets `path` and `query`.
  void set_target(std::string_view target);
};

struct Response {
  int status = 200;
  std::string content_type;
  std::string body;
  Fields headers;
};

/// One request and the way to answer it: once, from any thread, by one of the three. None of them waits.
class Exchange {
 public:
  virtual ~Exchange() = default;

  virtual const Request& request() const = 0;
  virtual void respond(Response response) = 0;

  /// Sends the head, and then what is given to the outlet as the body.
  virtual std::shared_ptr<Outlet> stream(Response head) = 0;

  /// What is given to the outlet goes out as text messages. What the client sends is ignored.
  virtual std::shared_ptr<Outlet> accept_websocket() = 0;
};

}  // namespace watchword::api
