#pragma once

#include "archive/export/plan.hpp"

namespace watchword::server {

/// What an export is to hold.
struct ExportOrder {
  struct Camera {
    std::string id;
    archive::ExportPlan plan;
  };

  TimeRange range;
  bool timestamps = false;
  std::optional<int> time_lapse;  ///< Its speed.
  std::vector<Camera> cameras;
  std::string maker;
  UtcTime created;
  const std::chrono::time_zone* zone = nullptr;
};

}  // namespace watchword::server
