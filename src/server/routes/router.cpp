#include "server/routes/router.hpp"

#include <optional>
#include <ranges>

#include "cluster/signature.hpp"
#include "server/routes/replies.hpp"

namespace watchword::server {
namespace {

std::optional<Fields> match(const std::vector<std::string>& pattern, const std::vector<std::string>& path) {
  if (pattern.size() != path.size()) return std::nullopt;
  Fields names;
  for (const auto& [wanted, given] : std::views::zip(pattern, path)) {
    if (wanted.starts_with('{')) {
      names[wanted.substr(1, wanted.size() - 2)] = given;
    } else if (wanted != given) {
      return std::nullopt;
    }
  }
  return names;
}

void answer(const Router::Reply& reply, const Call& call) {
  guarded(*call.exchange, [&] { call.exchange->respond(reply(call)); });
}

void take_whole_body(const Router::Handler& handler, const Call& call) {
  const Request& request = call.request();
  if (request.from_node && cluster::digest_of_body(call.body) != field(request.headers, cluster::body_digest_header)) {
    return call.exchange->respond(error_reply(401, "this is not the body that the node signed"));
  }
  handler(call);
}

void gather_body(const Router::Handler& handler, Call call) {
  const auto exchange = call.exchange;
  const auto refuse = [exchange] { exchange->respond(error_reply(413, "a request's body may be 1 MiB at most")); };
  if (call.request().body_bytes == 0U) return take_whole_body(handler, call);
  if (call.request().body_bytes > Router::max_body_bytes) return refuse();
  exchange->read_body([&handler, refuse, call = std::move(call)](const std::string& piece, bool last) mutable {
    call.body += piece;
    if (call.body.size() > Router::max_body_bytes) return refuse();
    last ? take_whole_body(handler, call) : gather_body(handler, std::move(call));
  });
}

}  // namespace

void Router::add(const std::string& method, std::string_view pattern, Handler handler) {
  add_route(method, pattern, std::bind_front(gather_body, std::move(handler)));
}

void Router::add_upload(const std::string& method, std::string_view pattern, Handler handler) {
  add_route(method, pattern, [handler = std::move(handler)](const Call& call) {
    // The handler acts on pieces, before the whole could be checked against its signature.
    call.request().from_node ? call.exchange->respond(error_reply(403, "nodes do not pass uploads on")) : handler(call);
  });
}

void Router::add_route(const std::string& method, std::string_view pattern, Handler handler) {
  Request parsed;
  parsed.set_target(pattern);
  routes_.push_back({method, std::move(parsed.path), std::move(handler), formatted("{} {}", method, pattern)});
}

void Router::reply(const std::string& method, std::string_view pattern, Reply reply) {
  add(method, pattern, std::bind_front(answer, std::move(reply)));
}

void Router::reply_on(sched::Executor& executor, const std::string& method, std::string_view pattern, Reply reply) {
  add(method, pattern, [&executor, reply = std::move(reply)](const Call& call) {
    executor.post([&reply, call]() noexcept { answer(reply, call); });
  });
}

void Router::divert(std::function<bool(const Call&)> applies, Handler handler) {
  is_diverted_ = std::move(applies);
  diversion_ = std::move(handler);
}

void Router::dispatch(const std::shared_ptr<Exchange>& exchange, const Check& check) const {
  const Request& request = exchange->request();
  std::string allowed;
  for (const Route& route : routes_) {
    auto names = match(route.pattern, request.path);
    if (!names) continue;
    if (route.method == (request.method == "HEAD" ? "GET" : request.method)) {
      const Call call{exchange, std::move(*names)};
      auto refusal = check ? check(route.name, call) : std::nullopt;
      if (refusal) return exchange->respond(std::move(*refusal));
      return is_diverted_(call) ? gather_body(diversion_, call) : route.handler(call);
    }
    if (!allowed.contains(route.method)) allowed += (allowed.empty() ? "" : ", ") + route.method;
  }
  if (allowed.empty()) return exchange->respond(error_reply(404, "no such route; /api/v1/openapi.json lists them"));
  Response response = error_reply(405, "this route takes " + allowed);
  response.headers["Allow"] = allowed;
  exchange->respond(std::move(response));
}

}  // namespace watchword::server
