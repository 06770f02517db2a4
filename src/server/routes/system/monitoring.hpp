#pragma once

#include <array>
#include <nlohmann/json_fwd.hpp>

#include "health/loss_watch.hpp"
#include "health/monitor.hpp"
#include "overload/governor.hpp"
#include "server/routes/routes.hpp"
#include "store/event_writer.hpp"

namespace watchword::server {

/// What /api/v1/stats and /metrics both report.
struct Statistics {
  struct Stage {
    std::string name;
    std::string camera;  ///< Empty for a stage that all share.
    sched::LedgerSnapshot ledger;
  };

  struct Camera {
    std::string id;
    camera::CameraStatus status;
    camera::PipelineStats pipeline;
  };

  struct Model {
    std::string purpose;
    infer::ModelStatus status;
  };

  struct Database {
    std::string kind = "sqlite";
    std::string problem;
    std::uint64_t spooled = 0;
  };

  std::vector<Stage> stages;
  std::vector<Camera> cameras;
  std::vector<Model> models;
  archive::StorageStatus storage;
  Database database;
};

void describe_model(JsonObject& out, const Statistics::Model& model);

inline constexpr std::array<std::string_view, 2> severity_names{"warning", "failure"};

/// Asks every part of this node how it is doing, and keeps the account of its health. Safe on any thread.
class Monitoring {
 public:
  struct Parts {
    camera::Fleet& fleet;
    archive::Archive& archive;
    const store::Database& database;
    const store::EventWriter& event_writer;
    const alerts::Service& alerts;
    const onvif::Service& onvif;
    const overload::Governor& governor;
    speech::Service* speech;
    const batch::Service* batches;
    const cluster::Directory* nodes;
  };

  /// The other nodes are told of this one's problems through `reporter`. `others` gives those of further parts.
  Monitoring(const Parts& parts, cluster::Reporter& reporter, std::function<Problems()> others);

  const Parts& parts() const { return parts_; }

  // These two leave out the cameras that `rights` do not allow.
  Statistics statistics(const access::Rights& rights = {}) const;
  health::Entries health(const access::Rights& rights) const;

  /// This node's problems and the whole cluster's, without those that other nodes have and tell of themselves.
  Problems problems_to_tell() const;

  std::vector<Statistics::Model> models() const;

  /// Makes the ledger of a further stage that all cameras share.
  std::shared_ptr<sched::Ledger> add_stage(const std::string& name);

  void stop() { monitor_.stop(); }

 private:
  Problems own_problems();
  const Problems& recent_losses();

  const Parts parts_;
  const std::function<Problems()> others_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<sched::Ledger>> stages_;
  Problems to_tell_;

  // The monitor's thread.
  std::optional<MonoTime> sampled_;
  health::Sample sample_;
  Problems losses_;

  health::Monitor monitor_;
};

struct NamedCount {
  const char* name;
  std::uint64_t sched::Counts::* count;
  bool rises = true;  ///< False for a number of items that are there now.
};

inline constexpr std::array<NamedCount, 12> ledger_counts{{
    {"offered", &sched::Counts::offered},
    {"refused", &sched::Counts::refused},
    {"accepted", &sched::Counts::accepted},
    {"queued", &sched::Counts::queued, false},
    {"running", &sched::Counts::running, false},
    {"completed", &sched::Counts::completed},
    {"failed", &sched::Counts::failed},
    {"replaced", &sched::Counts::replaced},
    {"evicted", &sched::Counts::evicted},
    {"expired", &sched::Counts::expired},
    {"cancelled", &sched::Counts::cancelled},
    {"stale", &sched::Counts::stale},
}};

}  // namespace watchword::server
