#pragma once

#include <functional>
#include <mutex>

#include "onvif/head.hpp"

namespace watchword::onvif {

/// A camera to steer, as it is configured at the moment of a request.
struct Target {
  std::string camera;
  Endpoint endpoint;
  std::string profile;
  std::function<void(MonoTime)> pause_analysis_until;
};

/// Keeps a camera's Head, which takes several calls to make. Safe on any thread.
class Link {
 public:
  /// Waits for the camera if the Head is missing or was made for other settings.
  Result<std::shared_ptr<Head>> head(const Target& target, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    if (head_ && endpoint_ == target.endpoint && profile_ == target.profile) return head_;
    lock.unlock();
    auto made = Head::connect(target.endpoint, target.profile, stop);
    lock.lock();
    head_ = made.value_or(nullptr);
    endpoint_ = target.endpoint;
    profile_ = target.profile;
    return made;
  }

  /// For after a failure: the camera may have been reset or replaced.
  void forget() {
    const std::scoped_lock lock(mutex_);
    head_.reset();
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<Head> head_;
  Endpoint endpoint_;
  std::string profile_;
};

}  // namespace watchword::onvif
