#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <shared_mutex>

namespace watchword {

/// Ends with its object, and then waits for a call that is under way.
using Subscription = std::shared_ptr<void>;

/// Tells subscribers that its owner knows nothing of. They run on the caller's thread, in the order that they came.
/// Safe on any thread, but a subscriber must not add or end a subscription. It outlives its subscriptions.
template <class... Args>
class Signal {
 public:
  [[nodiscard]] Subscription subscribe(std::function<void(const Args&...)> subscriber) {
    const std::scoped_lock lock(mutex_);
    const auto place = subscribers_.insert(subscribers_.end(), std::move(subscriber));
    return Subscription(nullptr, [this, place](void*) {
      const std::scoped_lock ending(mutex_);
      subscribers_.erase(place);
    });
  }

  void operator()(const Args&... args) const {
    const std::shared_lock lock(mutex_);
    for (const auto& subscriber : subscribers_) subscriber(args...);
  }

 private:
  mutable std::shared_mutex mutex_;
  std::list<std::function<void(const Args&...)>> subscribers_;
};

}  // namespace watchword
