#include "api/outlet.hpp"

#include <algorithm>
#include <utility>

namespace watchword::api {

bool Outlet::send(Message message, const std::string& topic) {
  const std::scoped_lock lock(mutex_);
  if (closed_) return false;
  if (const auto old = std::ranges::find(waiting_, topic, &Entry::topic); !topic.empty() && old != waiting_.end()) {
    bytes_ -= old->message->size();
    waiting_.erase(old);
  }
  if (bytes_ > max_bytes) {
    waiting_.clear();
    closed_ = true;
    return false;
  }
  bytes_ += message->size();
  waiting_.push_back({std::move(message), topic});
  wake_if_idle();
  return true;
}

void Outlet::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  wake_if_idle();
}

Outlet::Next Outlet::take() {
  const std::scoped_lock lock(mutex_);
  if (waiting_.empty()) {
    idle_ = !closed_;
    return {nullptr, closed_};
  }
  Message message = std::move(waiting_.front().message);
  waiting_.pop_front();
  bytes_ -= message->size();
  return {std::move(message)};
}

void Outlet::wake_if_idle() {
  if (std::exchange(idle_, false)) wake();
}

}  // namespace watchword::api
