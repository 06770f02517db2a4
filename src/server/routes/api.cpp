#include "server/routes/api.hpp"

#include "base/text.hpp"

namespace watchword::server {
namespace {

bool is_signed_link(const Request& request, const Router::Match& match) {
  return match.entry != nullptr && request.query.contains("signature") &&
         is_among(match.entry->route.id, {"getVisitPicture", "getVisitClip", "getThumbnail", "getEventClip"});
}

bool opens(const access::Link& link, const Router::Match& match) {
  if (match.entry == nullptr) return false;
  const std::string& route = match.entry->route.id;
  if (link.kind == access::Link::Kind::stream) return is_among(route, {"getStream", "getSnapshot", "getPreview"});
  return is_among(route,
                  {"listCameras", "getStats", "listNodes", "followLive", "watchVideo", "getSnapshot", "getPreview"});
}

/// Lets the pages of a mail or chat program show what a signed link gives.
class EmbeddableExchange final : public Exchange {
 public:
  explicit EmbeddableExchange(std::shared_ptr<Exchange> inner) : inner_(std::move(inner)) {}

  const Request& request() const override { return inner_->request(); }
  void read_body(TakePiece take) override { inner_->read_body(std::move(take)); }
  std::stop_token watch_client() override { return inner_->watch_client(); }
  std::shared_ptr<SendQueue> stream(Response head) override { return inner_->stream(std::move(head)); }
  std::shared_ptr<SendQueue> accept_websocket(Receive receive) override {
    return inner_->accept_websocket(std::move(receive));
  }

  void respond(Response response) override {
    response.headers["Cross-Origin-Resource-Policy"] = "cross-origin";
    inner_->respond(std::move(response));
  }

 private:
  const std::shared_ptr<Exchange> inner_;
};

}  // namespace

Api::Api(HttpServer& server, bool has_tls, const Guard& guard, OpenRequests& open_requests, const Router& router,
         const Relay* relay, const alerts::Keys& keys)
    : server_(server),
      guard_(guard),
      open_requests_(open_requests),
      router_(router),
      relay_(relay),
      keys_(keys),
      tls_is_for_nodes_(relay != nullptr && !has_tls) {
  if (tls_is_for_nodes_) server.offer_tls(relay_->nodes().identity());
  guard_.gate().accounts().on_change([this] { open_requests_.review(); });
  server_.start(std::bind_front(&Api::receive, this));
}

Api::~Api() {
  server_.stop();
  guard_.gate().accounts().on_change({});
}

void Api::receive(const std::shared_ptr<Exchange>& exchange) {
  const Request& request = exchange->request();
  Router::Match match = router_.find(request);
  const bool shows_key =
      request.headers.contains("authorization") || request.headers.contains("cookie") || request.query.contains("link");
  const bool for_page = request.path.empty() || request.path[0] == "assets";
  if (!shows_key || for_page || guard_.identify(request)) return admit(exchange, match);
  // Another process may have made this key a moment ago. One look serves all who came before it.
  rechecks_.post([this, exchange, match = std::move(match), came = mono_now()]() noexcept {
    guarded(*exchange, [&] {
      if (rechecked_ < came) {
        rechecked_ = mono_now();
        std::ignore = guard_.gate().accounts().refresh();
      }
      admit(exchange, match);
    });
  });
}

void Api::admit(const std::shared_ptr<Exchange>& exchange, const Router::Match& match) {
  Request request = exchange->request();
  request.is_public = match.is_public;
  request.from_node = request.headers.contains(cluster::signature_header);
  if (match.entry != nullptr && match.entry->route.live) request.live_camera = match.names.at("id");
  if (!request.from_node && is_signed_link(request, match)) {
    if (auto refusal = identify_link(request)) return exchange->respond(std::move(*refusal));
    return Router::dispatch(open_requests_.admit(std::make_shared<EmbeddableExchange>(exchange), std::move(request)),
                            match);
  }
  if (auto refusal = request.from_node ? identify_node(request) : identify_client(request))
    return exchange->respond(std::move(*refusal));
  if (!request.from_node && request.query.contains("link")) {
    const auto link = guard_.link_of(request);
    if (!link || !opens(*link, match)) return exchange->respond(error_reply(403, "a link opens only live video"));
  }
  Router::Handler relayed;
  if (relay_ != nullptr && relay_->is_for_another(request)) relayed = std::bind_front(&Relay::pass_on, relay_);
  Router::dispatch(open_requests_.admit(exchange, std::move(request)), match, relayed);
}

std::optional<Response> Api::identify_node(Request& request) const {
  const auto rights = relay_ == nullptr || !request.encrypted
                          ? std::nullopt
                          : relay_->nodes().admit(request.method, request.raw_target,
                                                  field(request.headers, cluster::body_digest_header),
                                                  field(request.headers, cluster::signature_header));
  if (!rights) return error_reply(401, "this is not from a node of the same database");
  request.caller = {.rights = *rights};
  return std::nullopt;
}

/// The signature stands for a login, for this one path.
std::optional<Response> Api::identify_link(Request& request) const {
  std::string path;
  for (const std::string& segment : request.path) path += "/" + segment;
  const Result<> valid =
      keys_.check(path, field(request.query, "expires"), field(request.query, "signature"), utc_now());
  if (!valid) return error_reply(valid.error());
  request.is_public = true;
  request.caller = {.rights = {access::Role::viewer}, .max_priority = sched::Priority::low};
  return std::nullopt;
}

std::optional<Response> Api::identify_client(Request& request) const {
  if (request.encrypted && tls_is_for_nodes_)
    return error_reply(400, "this server has no `tls`; begin its address with http://");
  // In this order, one whose login ends in between is refused, and is not taken for a nobody.
  const auto caller = guard_.identify(request);
  if (auto refusal = guard_.refusal(request)) return refusal;
  // A client at its limit must still be able to take its work back.
  const bool cancels = request.method == "DELETE" && request.path.size() == 4 && request.path[2] == "transcriptions";
  if (caller && !request.is_public && !cancels) {
    if (const Result<> charged = guard_.gate().charge(*caller); !charged) return error_reply(charged.error());
  }
  const access::Caller nobody{.rights = {access::Role::viewer, access::CameraSet()},
                              .max_priority = sched::Priority::low};
  request.caller = caller.value_or(nobody);
  return std::nullopt;
}

}  // namespace watchword::server
