#include "server/routes/open_requests.hpp"

#include "base/wait.hpp"
#include "sched/lane.hpp"
#include "server/http/replies.hpp"

namespace watchword::server {

class OpenRequests::Entry final : public Exchange, public std::enable_shared_from_this<Entry> {
 public:
  Entry(OpenRequests& open_requests, std::shared_ptr<Exchange> inner, Request request)
      : open_requests_(open_requests), inner_(std::move(inner)), request_(std::move(request)) {}

  const Request& request() const override { return request_; }

  /// A client can hold a body back for long, and must not act on the rights that it had at the start.
  void read_body(TakePiece take) override {
    inner_->read_body([self = shared_from_this(), take = std::move(take)](std::string piece, bool last) mutable {
      self->has_lapsed() ? self->inner_->respond(refusal()) : take(std::move(piece), last);
    });
  }

  std::stop_token watch_client() override {
    is_slow_ = true;
    return inner_->watch_client();
  }

  void respond(Response response) override {
    if ((is_slow_ || response.long_body.next) && has_lapsed()) return inner_->respond(refusal());
    if (auto& next = response.long_body.next) {
      // It holds no exchange, since the connection keeps it.
      next = [&open_requests = open_requests_, request = request_, next = std::move(next)](auto take) {
        open_requests.has_lapsed(request) ? take("") : next(std::move(take));
      };
    }
    inner_->respond(std::move(response));
  }

  std::shared_ptr<SendQueue> stream(Response head) override {
    return open_requests_.follow(inner_->stream(std::move(head)), request_);
  }

  std::shared_ptr<SendQueue> accept_websocket(Receive receive) override {
    return open_requests_.follow(inner_->accept_websocket(std::move(receive)), request_);
  }

  std::shared_ptr<SendQueue> tunnel(NodeCall call, Response refusal) override {
    return open_requests_.follow(inner_->tunnel(std::move(call), std::move(refusal)), request_);
  }

 private:
  static Response refusal() {
    return error_reply(401, "this login has ended, or has lost rights, since the request began");
  }

  bool has_lapsed() const { return open_requests_.has_lapsed(request_); }

  OpenRequests& open_requests_;
  std::shared_ptr<Exchange> inner_;
  Request request_;
  std::atomic<bool> is_slow_ = false;  ///< Its answer may come long after its request.
};

OpenRequests::OpenRequests(const Guard& guard)
    : guard_(guard), expiry_([this](const std::stop_token& stop) {
        sched::named_thread("sessions")();
        while (sleep_until(mono_now() + std::chrono::seconds(10), stop)) review();
      }) {}

std::shared_ptr<Exchange> OpenRequests::admit(std::shared_ptr<Exchange> exchange, Request request) {
  return std::make_shared<Entry>(*this, std::move(exchange), std::move(request));
}

void OpenRequests::review() { end_streams(std::bind_front(&OpenRequests::has_changed, this)); }

void OpenRequests::end_streams(const std::function<bool(const Request&)>& is_over) {
  const std::scoped_lock lock(mutex_);
  for (const Stream& stream : streams_) {
    const auto queue = stream.queue.lock();
    if (queue && is_over(stream.request)) queue->abort();
  }
}

/// A stream's client connects again, and so gets what wider rights give too. The node that passed a request on watches
/// its login.
bool OpenRequests::has_changed(const Request& request) const {
  return !request.from_node && guard_.identify(request) != request.caller;
}

bool OpenRequests::has_lapsed(const Request& request) const {
  if (request.from_node || request.is_public) return false;
  const auto caller = guard_.identify(request);
  return !caller || !caller->rights.covers(request.caller.rights);
}

std::shared_ptr<SendQueue> OpenRequests::follow(std::shared_ptr<SendQueue> queue, const Request& request) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(streams_, [](const Stream& stream) { return stream.queue.expired(); });
  streams_.push_back({queue, request});
  // The login may have ended since the request came.
  if (queue && has_changed(request)) queue->abort();
  return queue;
}

}  // namespace watchword::server
