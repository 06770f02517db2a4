#pragma once

#include <mutex>

#include "cluster/roster.hpp"
#include "cluster/signature.hpp"

namespace watchword::cluster {

/// What this node knows of the others, and the key that they share. It is kept through an outage of the database. Safe
/// on any thread; nothing here waits.
class Directory {
 public:
  /// Of a camera that runs without a lease. Its events count only where no other node has had one.
  static constexpr std::int64_t no_epoch = -1;

  using Epochs = std::map<std::string, std::int64_t>;

  Directory(std::string self, NodeIdentity identity) : self_(std::move(self)), identity_(std::move(identity)) {}

  const std::string& self() const { return self_; }
  const NodeIdentity& identity() const { return identity_; }

  /// Of this node's lease, for an event that is raised now.
  std::int64_t epoch_of(const std::string& camera) const {
    const std::scoped_lock lock(mutex_);
    const auto found = epochs_.find(camera);
    return found == epochs_.end() ? no_epoch : found->second;
  }

  void set_epochs(Epochs epochs, bool keep_others) {
    const std::scoped_lock lock(mutex_);
    if (keep_others) epochs.merge(epochs_);
    epochs_ = std::move(epochs);
  }

  std::shared_ptr<const Roster> roster() const {
    const std::scoped_lock lock(mutex_);
    return roster_;
  }

  void update(Roster roster) {
    auto next = std::make_shared<const Roster>(std::move(roster));
    const std::scoped_lock lock(mutex_);
    roster_.swap(next);
  }

  /// Those of the cluster as a whole and of the other nodes, as of the last heartbeat.
  Problems problems() const {
    const std::scoped_lock lock(mutex_);
    return problems_;
  }

  void set_problems(Problems problems) {
    const std::scoped_lock lock(mutex_);
    problems_ = std::move(problems);
  }

  void set_key(std::string key) {
    const std::scoped_lock lock(mutex_);
    key_ = std::move(key);
  }

  std::string signature(const NodeRequest& node_request, const access::Rights& rights) const {
    return sign(key(), node_request, rights, now());
  }

  std::optional<access::Rights> admit(const std::string& method, const std::string& target,
                                      const std::string& body_digest, std::string_view signature) const {
    return check_signature(key(), {self_, method, target, body_digest}, signature, now());
  }

 private:
  UtcTime now() const { return utc_now() + roster()->lead; }

  std::string key() const {
    const std::scoped_lock lock(mutex_);
    return key_;
  }

  const std::string self_;
  const NodeIdentity identity_;
  mutable std::mutex mutex_;
  std::string key_;
  Epochs epochs_;
  Problems problems_;
  std::shared_ptr<const Roster> roster_ = std::make_shared<Roster>();
};

}  // namespace watchword::cluster
