#include "server/http/send_queue.hpp"

#include <algorithm>
#include <utility>

namespace watchword::server {

bool SendQueue::send(Message message, const std::string& topic) {
  if (as_lines_) message = std::make_shared<const std::string>(topic + '\t' + *message + '\n');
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

bool SendQueue::offer_binary(Message message, Duration max_lag) {
  const std::scoped_lock lock(mutex_);
  const bool behind = bytes_ > max_video_bytes || (!waiting_.empty() && mono_now() - waiting_.front().since > max_lag);
  if (closed_ || behind) return false;
  bytes_ += message->size();
  waiting_.push_back({.message = std::move(message), .binary = true});
  wake_if_idle();
  return true;
}

bool SendQueue::is_closed() const {
  const std::scoped_lock lock(mutex_);
  return closed_;
}

void SendQueue::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  wake_if_idle();
}

void SendQueue::abort() {
  const std::scoped_lock lock(mutex_);
  waiting_.clear();
  bytes_ = 0;
  closed_ = true;
  wake_if_idle();
}

SendQueue::Next SendQueue::take() {
  const std::scoped_lock lock(mutex_);
  if (waiting_.empty()) {
    idle_ = !closed_;
    return {nullptr, closed_};
  }
  Next next{.message = std::move(waiting_.front().message), .binary = waiting_.front().binary};
  waiting_.pop_front();
  bytes_ -= next.message->size();
  return next;
}

void SendQueue::wake_if_idle() {
  if (std::exchange(idle_, false)) wake();
}

}  // namespace watchword::server
