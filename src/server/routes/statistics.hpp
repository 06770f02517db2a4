#pragma once

#include <array>
#include <nlohmann/json_fwd.hpp>

#include "server/routes/routes.hpp"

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

/// Of the cameras that `rights` allow.
Statistics gather_statistics(const Backend& backend, const access::Rights& rights = {});
std::vector<Statistics::Model> gather_models(const Backend& backend);
std::map<std::string, const sched::Pool*> gather_pools(const Backend& backend);

nlohmann::json describe_model(const Statistics::Model& model);
nlohmann::json describe_overload(const overload::Overload& overload);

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
