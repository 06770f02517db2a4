#pragma once

#include "cluster/roster.hpp"
#include "overload/governor.hpp"

namespace watchword::cluster {

/// Tells how this node is doing. Safe on any thread.
class Reporter {
 public:
  struct Sources {
    const camera::Fleet& fleet;
    archive::Archive& archive;
    const overload::Governor& governor;
    speech::Service* speech;  ///< Null when it is turned off.
    std::function<nlohmann::json(camera::Camera&)> describe_camera;
  };

  /// `fixed` has the name, address, pin and cores.
  Reporter(Report fixed, Sources sources) : fixed_(std::move(fixed)), sources_(std::move(sources)) {}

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
