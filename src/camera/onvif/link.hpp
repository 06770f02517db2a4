#pragma once

#include <functional>
#include <mutex>

#include "camera/onvif/head.hpp"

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
    if (endpoint_ == target.endpoint && profile_ == target.profile) {
      if (head_) return head_;
      if (mono_now() < refused_until_) return std::unexpected(refusal_);
    }
    lock.unlock();
    auto made = Head::connect(target.endpoint, target.profile, stop);
    lock.lock();
    head_ = made.value_or(nullptr);
    refusal_ = made.error_or(Error());
    refused_until_ = is_wrong_login(refusal_) ? mono_now() + login_rest : MonoTime();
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
  /// A held button repeats its request, and cameras lock an account after a few wrong logins.
  static constexpr std::chrono::seconds login_rest{30};

  std::mutex mutex_;
  std::shared_ptr<Head> head_;
  Endpoint endpoint_;
  std::string profile_;
  Error refusal_;
  MonoTime refused_until_;
};

}  // namespace watchword::onvif
