#include "api/visitors.hpp"

namespace watchword::api {

class Visitors::Visit final : public Exchange {
 public:
  Visit(Visitors& visitors, std::shared_ptr<Exchange> inner, access::Caller caller, bool from_node)
      : visitors_(visitors), inner_(std::move(inner)), request_(inner_->request()) {
    request_.caller = std::move(caller);
    request_.from_node = from_node;
  }

  const Request& request() const override { return request_; }
  void read_body(TakePiece take) override { inner_->read_body(std::move(take)); }
  std::stop_token watch_client() override { return inner_->watch_client(); }
  void respond(Response response) override { inner_->respond(std::move(response)); }

  std::shared_ptr<Outlet> stream(Response head) override {
    return visitors_.follow(inner_->stream(std::move(head)), request_);
  }

  std::shared_ptr<Outlet> accept_websocket(Receive receive) override {
    return visitors_.follow(inner_->accept_websocket(std::move(receive)), request_);
  }

  std::shared_ptr<Outlet> tunnel(NodeCall call, Response refusal) override {
    return visitors_.follow(inner_->tunnel(std::move(call), std::move(refusal)), request_);
  }

 private:
  Visitors& visitors_;
  std::shared_ptr<Exchange> inner_;
  Request request_;
};

std::shared_ptr<Exchange> Visitors::admit(std::shared_ptr<Exchange> exchange, access::Caller caller, bool from_node) {
  return std::make_shared<Visit>(*this, std::move(exchange), std::move(caller), from_node);
}

void Visitors::review() { end_streams(std::bind_front(&Visitors::has_lapsed, this)); }

void Visitors::end_streams(const std::function<bool(const Request&)>& is_over) {
  const std::scoped_lock lock(mutex_);
  for (const Stream& stream : streams_) {
    const auto outlet = stream.outlet.lock();
    if (outlet && is_over(stream.request)) outlet->close();
  }
}

/// The node that passed a request on watches its login.
bool Visitors::has_lapsed(const Request& request) const {
  return !request.from_node && guard_.identify(request) != request.caller;
}

std::shared_ptr<Outlet> Visitors::follow(std::shared_ptr<Outlet> outlet, const Request& request) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(streams_, [](const Stream& stream) { return stream.outlet.expired(); });
  streams_.push_back({outlet, request});
  // The login may have ended since the request came.
  if (outlet && has_lapsed(request)) outlet->close();
  return outlet;
}

}  // namespace watchword::api
