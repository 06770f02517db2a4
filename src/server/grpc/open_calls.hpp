#pragma once

#include <grpcpp/support/status.h>

#include <list>

#include "access/gate.hpp"

namespace watchword::rpc {

/// Remembers whose calls are running, so that a call ends when its token does. Safe on any thread.
class OpenCalls {
 public:
  struct Login {
    access::Credentials credentials;
    access::Rights rights;  ///< As they were when the call began.
  };

  /// It must not wait, nor drop the call's ticket.
  using End = std::function<void(const grpc::Status&)>;

  /// Once it is dropped, the call's End is not running, and is not called again.
  using Ticket = std::shared_ptr<void>;

  /// Gives a new call its ticket.
  using Enter = std::function<Ticket(End)>;

  Ticket enter(Login login, End end) {
    std::unique_lock lock(mutex_);
    const auto place = calls_.emplace(calls_.end(), std::move(login), std::move(end));
    lock.unlock();
    return {nullptr, [this, place](void*) {
              const std::scoped_lock leaving(mutex_);
              calls_.erase(place);
            }};
  }

  void review(const access::Gate& gate) {
    const std::scoped_lock lock(mutex_);
    for (auto& [login, end] : calls_) {
      const auto caller = gate.identify(login.credentials);
      if (!end || (caller && caller->rights.covers(login.rights))) continue;
      std::exchange(end,
                    nullptr)({grpc::UNAUTHENTICATED, "this token has ended, or has lost rights, since the call began"});
    }
  }

 private:
  std::mutex mutex_;
  std::list<std::pair<Login, End>> calls_;
};

}  // namespace watchword::rpc
