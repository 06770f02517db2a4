#include "server/routes/relay.hpp"

#include "base/url.hpp"
#include "base/wait.hpp"
#include "server/http/replies.hpp"

namespace watchword::server {
namespace {

std::string holder_id(const cluster::Roster& roster, const std::string& camera) {
  const cluster::Node* holder = roster.holder(camera);
  return holder == nullptr ? "" : holder->id;
}

bool pass_line(const std::weak_ptr<SendQueue>& client, std::string_view line) {
  const auto queue = client.lock();
  const std::string topic(line.substr(0, line.find('\t')));
  if (!queue || topic.size() == line.size()) return false;
  // That news is given once this node has it too.
  if (topic == "cameras") return true;
  return queue->send(std::make_shared<const std::string>(line.substr(topic.size() + 1)), topic);
}

}  // namespace

Relay::Relay(HttpServer& server, const cluster::Directory& nodes, const camera::Fleet& fleet, LiveFeed& feed,
             OpenRequests& open_requests)
    : server_(server),
      fleet_(fleet),
      feed_(feed),
      nodes_(nodes),
      open_requests_(open_requests),
      thread_(std::bind_front(&Relay::watch, this)) {}

bool Relay::is_for_another(const Request& request) const {
  const std::string& camera = request.live_camera;
  if (camera.empty() || request.from_node) return false;
  const auto snapshot = fleet_.snapshot();
  const std::string holder = holder_id(*nodes_.roster(), camera);
  return snapshot->find(camera) && (holder.empty() ? !snapshot->is_here(camera) : holder != nodes_.self());
}

void Relay::pass_on(const Call& call) const {
  const auto roster = nodes_.roster();
  const cluster::Node* holder = roster->holder(call.id());
  if (holder == nullptr) return call.exchange->respond(error_reply(503, "no node runs this camera at the moment"));
  call.exchange->tunnel(call_for(*holder, call.request(), call.body),
                        error_reply(503, formatted("this camera's node, \"{}\", does not answer at {}",
                                                   holder->report.name, holder->report.address.text())));
}

NodeCall Relay::call_for(const cluster::Node& node, const Request& request, const std::string& body) const {
  const config::Address& address = node.report.address;
  const std::string digest = cluster::digest_of_body(body);
  std::string head =
      formatted("{} {} HTTP/1.1\r\nHost: {}\r\n{}: {}\r\nContent-Length: {}\r\nConnection: {}\r\n", request.method,
                request.raw_target, address.text(), cluster::signature_header,
                nodes_.signature({node.id, request.method, request.raw_target, digest}, request.caller.rights),
                body.size(), request.wants_websocket ? "upgrade, close" : "close");
  if (!digest.empty()) head += formatted("{}: {}\r\n", cluster::body_digest_header, digest);
  for (const char* name : {"content-type", "upgrade", "sec-websocket-key", "sec-websocket-version"}) {
    if (request.headers.contains(name)) head += formatted("{}: {}\r\n", name, request.headers.at(name));
  }
  return {address.host, address.port, node.report.pin, head + "\r\n" + body};
}

void Relay::follow(const std::shared_ptr<SendQueue>& queue, const access::Rights& rights, const LiveQuery& query) {
  const std::string target = formatted("/api/v1/live?camera={}&tuning={}", percent_encode(query.camera), query.tuning);
  const std::scoped_lock lock(mutex_);
  link(followers_.emplace_back(queue, target, rights), *nodes_.roster(), query.history == 1);
}

void Relay::watch(const std::stop_token& stop) {
  sched::named_thread("relay")();
  for (auto known = nodes_.roster(); sleep_until(mono_now() + std::chrono::milliseconds(200), stop);) {
    const auto roster = nodes_.roster();
    if (roster != known) tell_of_changes(*std::exchange(known, roster), *roster);
    const std::scoped_lock lock(mutex_);
    for (Follower& follower : followers_) link(follower, *roster, false);
    std::erase_if(followers_,
                  [](const Follower& follower) { return follower.queue.expired() && follower.links.empty(); });
  }
}

void Relay::link(Follower& follower, const cluster::Roster& roster, bool with_history) {
  const auto is_wanted = [&](const cluster::Node* node) {
    return node != nullptr && node->is_running() && node->id != nodes_.self() && !follower.queue.expired();
  };
  std::erase_if(follower.links, [&](const auto& entry) {
    if (!is_wanted(roster.find(entry.first))) entry.second->close();
    return entry.second->is_closed();
  });
  const Request request{.method = "GET",
                        .caller = {.rights = follower.rights},
                        .raw_target = follower.target + (with_history ? "&history=1" : "")};
  for (const cluster::Node& node : roster.nodes) {
    if (!is_wanted(&node) || follower.links.contains(node.id)) continue;
    follower.links[node.id] =
        server_.read_lines(call_for(node, request, ""), std::bind_front(pass_line, follower.queue));
  }
}

void Relay::tell_of_changes(const cluster::Roster& before, const cluster::Roster& after) {
  std::set<std::string> moved;
  for (const auto& [camera, lease] : after.leases) {
    if (holder_id(before, camera) != holder_id(after, camera)) moved.insert(camera);
  }
  // Their clients connect again, and so find the new node.
  if (!moved.empty())
    open_requests_.end_streams(
        [&](const Request& request) { return !request.from_node && moved.contains(request.live_camera); });
  const bool same =
      std::ranges::equal(before.nodes, after.nodes, [&](const cluster::Node& old, const cluster::Node& now) {
        return now.id == nodes_.self() || old.report.cameras == now.report.cameras;
      });
  if (!same || !moved.empty()) feed_.publish_cameras_changed();
}

}  // namespace watchword::server
