// The list of nodes, and the footage that one reads from another.
#include "base/number.hpp"
#include "cluster/remote_footage.hpp"
#include "cluster/reporter.hpp"
#include "config/field.hpp"
#include "server/routes/replies.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {
namespace {

using nlohmann::json;

json describe_node(const cluster::Node& node, const cluster::Node& self, const access::Rights& rights) {
  const cluster::Report& report = node.report;
  json cameras = json::array();
  for (const auto& [camera, state] : report.cameras.items()) {
    if (node.is_running() && rights.sees(camera)) cameras.push_back(camera);
  }
  return {{"id", node.id},
          {"name", report.name},
          {"self", node.id == self.id},
          {"state", cluster::node_state_names.at(std::to_underlying(node.state))},
          {"address", rights.is_owner() ? json(report.address.text()) : json()},
          {"seen", format_rfc3339(node.seen)},
          {"cores", report.cores},
          {"same_file", report.declared == self.report.declared},
          {"cameras", cameras},
          {"load", report.load}};
}

Response list_nodes(const Backend& backend, const Call& call) {
  const bool shared = backend.nodes != nullptr;
  const cluster::Node self{.id = shared ? backend.nodes->self() : "local",
                           .state = *backend.draining ? cluster::NodeState::draining : cluster::NodeState::up,
                           .seen = utc_now(),
                           .report = backend.reporter->report()};
  std::vector<json> nodes{describe_node(self, self, call.rights())};
  for (const auto roster = shared ? backend.nodes->roster() : std::make_shared<cluster::Roster>();
       const cluster::Node& node : roster->nodes) {
    if (node.id != self.id) nodes.push_back(describe_node(node, self, call.rights()));
  }
  std::ranges::sort(nodes, {}, [](const json& node) { return std::tie(node["name"], node["id"]); });
  return json_reply({{"shared", shared}, {"nodes", nodes}});
}

Response forget_node(const Backend& backend, const Call& call) {
  const auto roster = backend.nodes != nullptr ? backend.nodes->roster() : std::make_shared<cluster::Roster>();
  const cluster::Node* node = roster->find(call.names.at("id"));
  if (node == nullptr) return error_reply(404, "there is no such node; /api/v1/nodes gives their ids");
  if (node->is_running()) return error_reply(409, "this node is running; stop it first");
  return reply_or_error(store::Nodes(backend.database).forget(node->id).transform([] { return Response{204}; }));
}

Response read_for_node(const Backend& backend, const Call& call) {
  const Request& request = call.request();
  if (!request.from_node) return error_reply(403, "this route is for other nodes");
  const auto number = [&](const char* name, std::int64_t most) {
    return std::clamp<std::int64_t>(parse_integer(field(request.query, name)).value_or(0), 0, most);
  };
  const store::Recording recording{field(request.query, "camera"),
                                   from_epoch_ms(number("start", to_epoch_ms(store::all_time.to)))};
  if (config::id_fault(recording.camera)) return error_reply(404, "there is no such camera");
  return reply_or_error(archive::on_disk([&] {
                          const archive::File file = backend.archive.catalog().layout().open(recording);
                          const std::uint64_t size = file.size();
                          return Response{200,
                                          "application/octet-stream",
                                          file.read(number("offset", static_cast<std::int64_t>(size)),
                                                    number("count", cluster::most_footage_bytes)),
                                          {{std::string(cluster::file_size_header), std::to_string(size)}}};
                        }).transform_error([](Error error) {
    // One bad file must not make the whole node look out of reach.
    error.fault = Fault::not_found;
    return error;
  }));
}

}  // namespace

void add_node_routes(Router& router, const Backend& backend, sched::Executor& history, sched::Executor& node_footage) {
  if (backend.reporter == nullptr) return;
  // Not with the requests that wait on the database, since an outage is when this is wanted.
  router.reply_on(node_footage, "GET", "/api/v1/nodes", std::bind_front(list_nodes, backend));
  router.reply_on(history, "DELETE", "/api/v1/nodes/{id}", std::bind_front(forget_node, backend));
  router.reply_on(node_footage, "GET", cluster::footage_route, std::bind_front(read_for_node, backend));
}

}  // namespace watchword::server
