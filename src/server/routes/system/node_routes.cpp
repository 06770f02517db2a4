// The list of nodes, and the footage that one reads from another.
#include "base/number.hpp"
#include "cluster/remote_footage.hpp"
#include "cluster/reporter.hpp"
#include "config/field.hpp"
#include "server/http/replies.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {
namespace {

struct ListedNode {
  cluster::Node node;
  bool self = false;
  bool same_file = false;
  access::Rights rights;  ///< Of who asks.
};

void describe_node(JsonObject& out, const ListedNode& listed) {
  const cluster::Report& report = listed.node.report;
  std::vector<std::string> cameras;
  for (const auto& [camera, state] : report.cameras.items()) {
    if (listed.node.is_running() && listed.rights.sees(camera)) cameras.push_back(camera);
  }
  out.name("Node");
  out.add("id", listed.node.id);
  out.add("name", report.name);
  out.add("self", listed.self);
  out.add("state", choice(listed.node.state, cluster::node_state_names));
  out.add_or_null(listed.rights.is_owner(), "address", report.address.text());
  out.add("seen", listed.node.seen);
  out.add("cores", report.cores);
  out.add("same_file", listed.same_file);
  out.add("cameras", cameras);
  out.add_written("load", report.load, cluster::describe_node_load);
}

struct NodeList {
  bool shared = false;
  std::vector<ListedNode> nodes;
};

void describe_nodes(JsonObject& out, const NodeList& list) {
  out.add("shared", list.shared);
  out.add("nodes", list.nodes, describe_node);
}

std::shared_ptr<const cluster::Roster> roster_of(const Records& records) {
  return records.nodes != nullptr ? records.nodes->roster() : std::make_shared<cluster::Roster>();
}

NodeList list_nodes(const Records& records, const cluster::Reporter& reporter, const std::atomic<bool>& draining,
                    const Call& call) {
  const bool shared = records.nodes != nullptr;
  const cluster::Node self{.id = shared ? records.nodes->self() : "local",
                           .state = draining ? cluster::NodeState::draining : cluster::NodeState::up,
                           .seen = utc_now(),
                           .report = reporter.report()};
  NodeList list{shared, {{self, true, true, call.rights()}}};
  for (const auto roster = roster_of(records); const cluster::Node& node : roster->nodes) {
    if (node.id != self.id)
      list.nodes.push_back({node, false, node.report.declared == self.report.declared, call.rights()});
  }
  std::ranges::sort(list.nodes, {},
                    [](const ListedNode& each) { return std::tie(each.node.report.name, each.node.id); });
  return list;
}

Result<> forget_node(const Records& records, const Call& call) {
  const auto roster = roster_of(records);
  const cluster::Node* node = roster->find(call.id());
  if (node == nullptr) return fail(Fault::not_found, "there is no such node; /api/v1/nodes gives their ids");
  if (node->is_running()) return fail(Fault::conflict, "this node is running; stop it first");
  return store::Nodes(records.database).forget(node->id);
}

Result<Response> read_for_node(const Records& records, const Call& call) {
  const Request& request = call.request();
  if (!request.from_node) return error_reply(403, "this route is for other nodes");
  const auto number = [&](const char* name, std::int64_t most) {
    return std::clamp<std::int64_t>(parse_integer(field(request.query, name)).value_or(0), 0, most);
  };
  const store::Recording recording{field(request.query, "camera"),
                                   from_epoch_ms(number("start", to_epoch_ms(store::all_time.to)))};
  if (config::id_fault(recording.camera)) return error_reply(404, "there is no such camera");
  return archive::on_disk([&] {
           const archive::File file = records.archive.catalog().layout().open(recording);
           const std::uint64_t size = file.size();
           return Response{200,
                           "application/octet-stream",
                           file.read(number("offset", static_cast<std::int64_t>(size)),
                                     number("count", cluster::most_footage_bytes)),
                           {{std::string(cluster::file_size_header), std::to_string(size)}}};
         })
      .transform_error([](Error error) {
        // One bad file must not make the whole node look out of reach.
        error.fault = Fault::not_found;
        return error;
      });
}

}  // namespace

void add_node_routes(Router& router, const Records& records, const cluster::Reporter& reporter,
                     const std::atomic<bool>& draining) {
  // Not with the requests that wait on the database, since an outage is when this is wanted.
  router.add({"GET", "/api/v1/nodes", Right::login, On::node_footage, "listNodes",
              "The nodes on this database, and their load"},
             std::bind_front(list_nodes, records, std::cref(reporter), std::cref(draining)), describe_nodes);
  router.add({"DELETE", "/api/v1/nodes/{id}", Right::owner, On::database, "forgetNode",
              "Forget a node that has stopped, and the index of its footage"},
             std::bind_front(forget_node, records), no_content);
  router.add({"GET", std::string(cluster::footage_route), Right::owner, On::node_footage},
             std::bind_front(read_for_node, records), bytes_of("application/octet-stream"));
}

}  // namespace watchword::server
