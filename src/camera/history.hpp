#pragma once

#include <functional>
#include <mutex>

#include "camera/past.hpp"
#include "store/database.hpp"

namespace watchword::camera {

/// Keeps the cameras' Past in the database, for all nodes. past() is for any thread, and never waits. The rest has one
/// caller at a time, and waits on the database.
class History {
 public:
  /// Ends the rights that name a camera.
  using Revoke = std::function<Result<>(const std::string& camera)>;

  History(store::Database& database, Revoke revoke) : database_(database), revoke_(std::move(revoke)) {}

  /// Notices what was changed while the server was stopped. It forgets removed cameras that have left nothing behind.
  /// `granted` are the cameras that accounts name.
  Result<> open(const std::vector<config::Camera>& cameras, const std::set<std::string>& granted = {});

  /// Call it before the cameras change. After a failure, past() is right all the same, and a later call tries again.
  Result<> update(const std::vector<config::Camera>& cameras);

  /// Takes up what other nodes have stored.
  Result<> refresh();

  std::shared_ptr<const Past> past() const;

 private:
  Result<> store(const std::function<void(Past&)>& edit);
  bool has_left_nothing(const std::string& camera) const;
  void publish(Past past);

  store::Database& database_;
  const Revoke revoke_;
  std::vector<config::Camera> cameras_;
  std::set<std::string> unrevoked_;
  bool unsaved_ = false;

  mutable std::mutex mutex_;
  std::shared_ptr<const Past> past_ = std::make_shared<Past>();
};

}  // namespace watchword::camera
