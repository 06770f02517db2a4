#pragma once

#include "base/json_object.hpp"
#include "cluster/roster.hpp"
#include "overload/governor.hpp"

namespace watchword::cluster {

struct NodeLoad {
  struct Speech {
    int weight = 0;
    sched::Load pool;
  };

  double cpu = 0;  ///< As a fraction of its cores.
  camera::Step step = camera::Step::none;
  archive::StorageStatus storage;
  std::optional<Speech> speech;
};

void describe_node_load(JsonObject& out, const NodeLoad& load);

/// Tells how this node is doing. Safe on any thread.
class Reporter {
 public:
  struct Sources {
    const camera::Fleet& fleet;
    archive::Archive& archive;
    const overload::Governor& governor;
    speech::Service* speech;  ///< Null when it is turned off.
  };

  /// `fixed` has the name, address, pin and cores.
  Reporter(Report fixed, Sources sources) : fixed_(std::move(fixed)), sources_(sources) {}

  Report report() const;

  void set_pin(std::string pin);

  /// This node's own, for the others to show.
  void set_problems(Problems problems);

 private:
  double cpu_use() const;

  Report fixed_;
  const Sources sources_;
  mutable std::mutex mutex_;
  mutable MonoTime sampled_ = mono_now();
  mutable std::clock_t cpu_time_ = std::clock();
  mutable double cpu_use_ = 0;
};

}  // namespace watchword::cluster
