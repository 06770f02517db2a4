#include "server/routes/router.hpp"

#include <ranges>

#include "cluster/signature.hpp"

namespace watchword::server {
namespace {

std::optional<Fields> match_path(const std::vector<std::string>& pattern, const std::vector<std::string>& path) {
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

void take_whole_body(const Router::Handler& handler, const Call& call) {
  const Request& request = call.request();
  if (request.from_node && cluster::digest_of_body(call.body) != field(request.headers, cluster::body_digest_header)) {
    return call.exchange->respond(error_reply(401, "this is not the body that the node signed"));
  }
  handler(call);
}

void gather_body(Router::Handler handler, Call call) {
  const auto exchange = call.exchange;
  const auto refuse = [exchange] { exchange->respond(error_reply(413, "a request's body may be 1 MiB at most")); };
  if (call.request().body_bytes == 0U) return take_whole_body(handler, call);
  if (call.request().body_bytes > Router::max_body_bytes) return refuse();
  exchange->read_body(
      [handler = std::move(handler), refuse, call = std::move(call)](const std::string& piece, bool last) mutable {
        call.body += piece;
        if (call.body.size() > Router::max_body_bytes) return refuse();
        last ? take_whole_body(handler, call) : gather_body(std::move(handler), std::move(call));
      });
}

Result<> check_rights(Right needed, const Call& call) {
  const access::Rights& rights = call.rights();
  if (needed == Right::anyone || rights.is_owner()) return {};
  if (needed == Right::owner)
    return fail(Fault::forbidden, "this needs an admin who is not limited to certain cameras");
  if ((needed == Right::admin || needed == Right::camera_admin) && !rights.is_admin())
    return fail(Fault::forbidden, "this needs an admin");
  if ((needed == Right::camera_viewer || needed == Right::camera_admin) && !rights.sees(call.id()))
    return not_your_camera();
  const std::string asked_for = field(call.request().query, "camera");
  if (!asked_for.empty() && !rights.sees(asked_for)) return not_your_camera();
  return {};
}

void answer_if_dropped(const std::shared_ptr<Exchange>& exchange, const sched::Answer<void>& answer) {
  if (answer) return;
  const auto wait = std::chrono::ceil<std::chrono::seconds>(answer.error().retry_after);
  exchange->respond(error_reply({.fault = Fault::overloaded,
                                 .message = "too many requests are waiting; try again soon",
                                 .retry_after = std::max(wait, std::chrono::seconds(1))}));
}

}  // namespace

Router::Router() {
  // Each thread that waits on PostgreSQL holds a connection, and by default it allows 100 for all nodes together.
  const sched::Rules waiting{.core_threads = 4, .max_threads = 16, .controller = true};
  // In the order of On: name, threads and niceness.
  lanes_.emplace_back("changes", 1);
  lanes_.emplace_back("database", waiting);
  lanes_.emplace_back("disk", waiting, 5);
  lanes_.emplace_back("node-footage", sched::Rules{.core_threads = 2, .max_threads = 8}, 5);
  lanes_.emplace_back("queries", 2);
  lanes_.emplace_back("passwords", 1, 5);
}

Router::~Router() {
  // Each may hand work to those after it.
  while (!lanes_.empty()) lanes_.pop_front();
}

void Router::add_entry(Entry entry) {
  Request parsed;
  parsed.set_target(entry.route.path);
  entry.segments = std::move(parsed.path);
  const auto handler = std::make_shared<Handler>(std::move(entry.handler));
  const auto run = [handler](const Call& call) { guarded(*call.exchange, [&] { (*handler)(call); }); };
  entry.handler = run;
  if (entry.route.on != On::network) {
    // A change of mode must not wait behind a page of searches.
    const auto priority = entry.route.method == "GET" ? sched::Priority::normal : sched::Priority::high;
    entry.handler = [run, priority, &pool = workers(entry.route.on).pool()](const Call& call) {
      pool.submit([run, call] { run(call); }, std::bind_front(answer_if_dropped, call.exchange),
                  {.priority = priority});
    };
  }
  entries_.push_back(std::move(entry));
}

Router::Match Router::find(const Request& request) const {
  Match match;
  for (const Entry& entry : entries_) {
    auto names = match_path(entry.segments, request.path);
    if (!names) continue;
    const Route& route = entry.route;
    if (route.method == (request.method == "HEAD" ? "GET" : request.method))
      return {&entry, std::move(*names), {}, route.right == Right::anyone};
    match.is_public |= route.right == Right::anyone;
    if (!match.methods.contains(route.method)) match.methods += (match.methods.empty() ? "" : ", ") + route.method;
  }
  return match;
}

void Router::dispatch(const std::shared_ptr<Exchange>& exchange, const Match& match, const Handler& in_its_place) {
  if (match.entry == nullptr) {
    if (match.methods.empty())
      return exchange->respond(error_reply(404, "no such route; /api/v1/openapi.json lists them"));
    Response response = error_reply(405, "this route takes " + match.methods);
    response.headers["Allow"] = match.methods;
    return exchange->respond(std::move(response));
  }
  const Route& route = match.entry->route;
  const Call call{exchange, match.names};
  if (const Result<> allowed = check_rights(route.right, call); !allowed)
    return exchange->respond(error_reply(allowed.error()));
  if (!route.form) return gather_body(in_its_place ? in_its_place : match.entry->handler, call);
  // An upload's handler acts on pieces, before the whole could be checked against its signature.
  if (call.request().from_node) return exchange->respond(error_reply(403, "nodes do not pass uploads on"));
  match.entry->handler(call);
}

}  // namespace watchword::server
