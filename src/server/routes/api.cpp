#include "server/routes/api.hpp"

#include "server/routes/accounts/account_routes.hpp"
#include "server/routes/cluster/relay.hpp"
#include "server/routes/replies.hpp"
#include "server/routes/rights.hpp"

namespace watchword::server {

Api::Api(HttpServer& server, const config::Server& settings, const Backend& backend, const access::Gate* gate)
    : server_(server),
      nodes_(backend.nodes),
      tls_is_for_nodes_(nodes_ != nullptr && !settings.tls),
      own_accounts_(backend.database),
      accounts_(gate != nullptr && gate->accounts() != nullptr ? *gate->accounts() : own_accounts_),
      own_gate_(settings.token, &accounts_),
      guard_(settings, gate != nullptr ? gate : &own_gate_, server.on_loopback()) {
  if (tls_is_for_nodes_) server.offer_tls(nodes_->identity());
  if (nodes_ != nullptr) {
    relay_ = std::make_unique<Relay>(server, backend, open_requests_);
    router_.divert(std::bind_front(&Relay::is_for_another, relay_.get()),
                   std::bind_front(&Relay::pass_on, relay_.get()));
  }
  add_camera_routes(router_, backend, changes_);
  add_picture_routes(router_, backend, queries_);
  add_event_routes(router_, backend, history_, [this](const auto& queue, const Request& request) {
    if (relay_) relay_->follow(queue, request);
  });
  add_recording_routes(router_, backend, history_);
  add_clip_routes(router_, backend, history_, footage_);
  add_count_route(router_, backend, history_);
  add_status_routes(router_, backend, queries_);
  add_load_route(router_, backend);
  add_metrics_route(router_, backend, queries_);
  add_openai_routes(router_, backend, uploads_);
  add_speech_routes(router_, backend);
  add_onvif_routes(router_, backend);
  add_alert_routes(router_, backend, changes_, history_);
  add_batch_routes(router_, backend, batches_, history_);
  add_node_routes(router_, backend, history_, node_footage_);
  add_viewer_routes(router_);
  add_video_route(router_, backend, queries_);
  add_tuning_route(router_, backend);
  add_probe_route(router_, backend);
  add_session_routes(router_, guard_, accounts_, passwords_);
  add_user_routes(router_, guard_, accounts_, passwords_);
  add_certificate_routes(router_, *backend.certificates, history_);

  if (&accounts_ == &own_accounts_) std::ignore = accounts_.refresh();
  accounts_.on_change([this] { open_requests_.review(); });
  server_.start(std::bind_front(&Api::receive, this));
}

Api::~Api() {
  server_.stop();
  accounts_.on_change({});
}

void Api::receive(const std::shared_ptr<Exchange>& exchange) {
  const Request& request = exchange->request();
  if (request.headers.contains(cluster::signature_header)) return admit_node(exchange);
  if (request.encrypted && tls_is_for_nodes_) {
    return exchange->respond(error_reply(400, "this server has no `tls`; begin its address with http://"));
  }
  const bool shows_key = request.headers.contains("authorization") || request.headers.contains("cookie");
  const bool for_page = request.path.empty() || request.path[0] == "assets";
  if (!shows_key || for_page || guard_.identify(request)) return admit(exchange);
  // Another process may have made this key a moment ago. One look serves all who came before it.
  rechecks_.post([this, exchange, came = mono_now()]() noexcept {
    guarded(*exchange, [&] {
      if (rechecked_ < came) {
        rechecked_ = mono_now();
        std::ignore = accounts_.refresh();
      }
      admit(exchange);
    });
  });
}

void Api::admit_node(const std::shared_ptr<Exchange>& exchange) {
  const Request& request = exchange->request();
  const auto rights =
      nodes_ == nullptr || !request.encrypted
          ? std::nullopt
          : nodes_->admit(request.method, request.raw_target, field(request.headers, cluster::body_digest_header),
                          field(request.headers, cluster::signature_header));
  if (!rights) return exchange->respond(error_reply(401, "this is not from a node of the same database"));
  router_.dispatch(open_requests_.admit(exchange, {.rights = *rights}, true), check_rights);
}

void Api::admit(const std::shared_ptr<Exchange>& exchange) {
  const Request& request = exchange->request();
  // In this order, one whose login ends in between is refused, and is not taken for a nobody.
  const auto caller = guard_.identify(request);
  if (auto refusal = guard_.refusal(request)) return exchange->respond(std::move(*refusal));
  if (caller && !is_public(request)) {
    if (const Result<> charged = guard_.gate().charge(*caller); !charged) {
      return exchange->respond(error_reply(charged.error()));
    }
  }
  const access::Caller nobody{.rights = {access::Role::viewer, access::CameraSet()},
                              .max_priority = sched::Priority::low};
  router_.dispatch(open_requests_.admit(exchange, caller.value_or(nobody)), check_rights);
}

}  // namespace watchword::server
