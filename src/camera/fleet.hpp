#pragma once

#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include "archive/archive.hpp"
#include "base/problem.hpp"
#include "camera/analysis/model_pool.hpp"
#include "camera/camera.hpp"
#include "camera/history.hpp"
#include "config/configuration.hpp"
#include "sched/lane.hpp"

namespace watchword::camera {

/// All the cameras, and the workers and models that they share, kept in step with the configuration. Safe on any
/// thread. change() and stop() wait on connections and on the disk; the rest return at once.
class Fleet {
 public:
  using Edit = std::function<Result<config::Configuration>(const config::Configuration&)>;
  using Save = std::function<Result<>(const config::Configuration& before, const config::Configuration& after)>;

  using Ids = std::set<std::string>;

  /// For a server that shares its settings and cameras with other nodes.
  struct Sharing {
    /// Gives the configuration with what others have saved since, if they have. Save then fails as a conflict if they
    /// have again.
    std::function<Result<std::optional<config::Configuration>>(const config::Configuration&)> catch_up;
    std::optional<Ids> here;  ///< The cameras that this node runs. Absent for all.
  };

  /// The configuration and its running cameras, in its order, as of one moment.
  struct Snapshot {
    config::Configuration configuration;
    std::vector<std::shared_ptr<Camera>> cameras;  ///< Those of other nodes are stopped.
    std::optional<Ids> here;

    bool is_here(const std::string& id) const { return !here || here->contains(id); }
    Result<std::shared_ptr<Camera>> find(std::string_view id) const;
  };

  struct Pools {
    sched::Pool& frames;
    sched::Pool& regions;
    sched::Pool& sweeps;
  };

  Fleet(const config::Configuration& configuration, int cores, LoadDetector load, Save save, Outputs outputs,
        archive::Archive& archive, History& history, audio::Services audio, Sharing sharing = {});
  ~Fleet() { stop(); }

  /// Edits, saves and then applies the configuration, one change at a time. A failure changes nothing.
  Result<std::shared_ptr<const Snapshot>> change(const Edit& edit);

  /// Applies what other nodes have saved.
  Result<> catch_up();

  /// Runs these cameras, and stops the others.
  void place(Ids here);

  /// Closes every connection and ends the open tracks. Changes are refused from then on.
  void stop();

  std::shared_ptr<const Snapshot> snapshot() const;

  /// What must be hidden in a camera's pictures from this range of time.
  std::vector<Polygon> masks(const std::string& camera, TimeRange range) const;

  /// The cameras that are gone from the settings, and whose footage or events may be left.
  std::map<std::string, Past::Record> removed() const;

  /// Of the models, and of this node's cameras.
  Problems problems() const;

  std::vector<ModelStatus> models() const { return models_.status(); }
  std::shared_ptr<const vision::Detector> find_detector(const std::string& model) const { return models_.find(model); }
  Pools pools() { return {frames_.pool(), regions_.pool(), sweeps_.pool()}; }
  Pressure& pressure() { return services_.pressure; }

 private:
  void apply(const config::Configuration& configuration);
  void configure_archive(const config::Configuration& configuration);
  void expire_sound(const config::Configuration& configuration) const;
  Result<> take_up_saved();

  const Save save_;
  sched::Lane frames_;
  sched::Lane regions_;
  sched::Lane sweeps_;
  sched::Lane masking_;
  ModelPool models_;
  const Services services_;
  archive::Archive& archive_;
  History& history_;
  const audio::Services audio_;

  std::mutex change_mutex_;
  bool stopped_ = false;
  Sharing sharing_;
  mutable std::mutex snapshot_mutex_;
  std::shared_ptr<const Snapshot> snapshot_ = std::make_shared<Snapshot>();
  std::jthread expiring_;
};

}  // namespace watchword::camera
