#pragma once

#include "sched/executor.hpp"
#include "server/http/http.hpp"

namespace watchword::server {

/// A request that matched a route.
struct Call {
  std::shared_ptr<Exchange> exchange;
  Fields names;  ///< What stood for each "{name}" in the pattern.
  std::string body;

  const Request& request() const { return exchange->request(); }
  const access::Rights& rights() const { return request().caller.rights; }
};

/// Finds the handler for a request. Routes are added before the server starts.
class Router {
 public:
  static constexpr std::size_t max_body_bytes = std::size_t{1} << 20;

  /// Answers through the exchange, now or later.
  using Handler = std::function<void(const Call&)>;
  using Reply = std::function<Response(const Call&)>;

  /// Runs on the network thread, and so must not wait.
  void add(const std::string& method, std::string_view pattern, Handler handler);
  void reply(const std::string& method, std::string_view pattern, Reply reply);

  /// The handler reads the body itself, through the exchange.
  void add_upload(const std::string& method, std::string_view pattern, Handler handler);

  /// For work that may wait. A connection has one request at a time, which bounds the executor's queue.
  void reply_on(sched::Executor& executor, const std::string& method, std::string_view pattern, Reply reply);

  /// Gives the answer for a call that may not go on. `route` is spelled as in "GET /api/v1/cameras/{id}".
  using Check = std::function<std::optional<Response>(const std::string& route, const Call&)>;

  void dispatch(const std::shared_ptr<Exchange>& exchange, const Check& check = {}) const;

  /// Once they have passed the check, the calls that `applies` to go to `handler` in place of their route's.
  void divert(std::function<bool(const Call&)> applies, Handler handler);

 private:
  struct Route {
    std::string method;
    std::vector<std::string> pattern;
    Handler handler;
    std::string name;
  };

  void add_route(const std::string& method, std::string_view pattern, Handler handler);

  std::vector<Route> routes_;
  std::function<bool(const Call&)> is_diverted_ = [](const Call&) { return false; };
  Handler diversion_;
};

}  // namespace watchword::server
