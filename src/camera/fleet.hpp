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
#include "config/settings_store.hpp"
#include "sched/lane.hpp"

namespace watchword::camera {

/// All the cameras, and the workers and models that they share, kept in step with the settings. None runs before the
/// first place(). Safe on any thread; what changes something waits on connections and on the disk.
class Fleet {
 public:
  using Ids = std::set<std::string>;

  /// The configuration and its running cameras, in its order, as of one moment.
  struct Snapshot {
    config::Configuration configuration;
    std::vector<std::shared_ptr<Camera>> cameras;  ///< Those of other nodes are stopped.
    std::optional<Ids> here;

    bool is_here(const std::string& id) const { return !here || here->contains(id); }
    Result<std::shared_ptr<Camera>> find(std::string_view id) const;

    /// Also fails for a camera that has only sound.
    Result<std::shared_ptr<Camera>> find_with_picture(std::string_view id) const;
  };

  struct Pools {
    sched::Pool& frames;
    sched::Pool& regions;
    sched::Pool& sweeps;
    sched::Pool& samples;
  };

  Fleet(config::SettingsStore& settings, int cores, LoadDetector load, Outputs outputs, archive::Archive& archive,
        History& history, audio::Services audio);
  ~Fleet() { stop(); }

  /// Runs these cameras, or with none named all, and stops the others.
  void place(std::optional<Ids> here);

  /// What the mode has cameras leave undone, whatever their settings.
  struct Restrictions {
    std::vector<std::string> no_recording;
    std::vector<std::string> no_listening;
    std::vector<std::string> off;

    bool operator==(const Restrictions&) const = default;
  };
  void restrict(Restrictions restrictions);

  /// Takes up what other nodes have stored of past masks and removed cameras.
  Result<> refresh_history();

  /// Closes every connection and ends the open tracks. Nothing starts after this.
  void stop();

  std::shared_ptr<const Snapshot> snapshot() const;

  /// What must be hidden in a camera's pictures from this range of time.
  std::vector<Polygon> masks(const std::string& camera, TimeRange range) const;

  /// What must be hidden in the live picture of a camera with these settings.
  std::vector<Polygon> live_masks(const config::Camera& settings) const;

  /// The cameras that are gone from the settings, and whose footage or events may be left.
  std::map<std::string, Past::Record> removed() const;

  /// Of the models, and of this node's cameras.
  Problems problems() const;

  Problems storage_problems() const { return archive_.problems(); }

  std::vector<ModelStatus> models() const { return models_.status(); }
  std::shared_ptr<const vision::Detector> find_detector(const std::string& model) const { return models_.find(model); }
  Pools pools() { return {frames_.pool(), regions_.pool(), sweeps_.pool(), samples_.pool()}; }
  Pressure& pressure() { return services_.pressure; }

 private:
  void apply(const config::Configuration& configuration);
  config::Camera restricted(config::Camera settings) const;
  void configure_archive(const config::Configuration& configuration);
  void expire_sound(const config::Configuration& configuration) const;

  sched::Lane frames_;
  sched::Lane regions_;
  sched::Lane sweeps_;
  sched::Lane masking_;
  sched::Lane samples_;
  ModelPool models_;
  const Services services_;
  archive::Archive& archive_;
  History& history_;
  const audio::Services audio_;

  std::mutex change_mutex_;
  bool stopped_ = false;
  std::optional<Ids> here_ = Ids();
  Restrictions restrictions_;
  mutable std::mutex snapshot_mutex_;
  std::shared_ptr<const Snapshot> snapshot_ = std::make_shared<Snapshot>();
  std::jthread expiring_;
  Subscription subscription_;
};

}  // namespace watchword::camera
