#pragma once

#include <nlohmann/json_fwd.hpp>

#include "health/loss_watch.hpp"
#include "health/monitor.hpp"
#include "server/routes/routes.hpp"

namespace watchword::server {

/// Asks every part of this node what is wrong with it. One caller at a time.
class ProblemFinder {
 public:
  /// `others` gives those of the parts that the backend does not have.
  ProblemFinder(const Backend& backend, std::function<Problems()> others)
      : backend_(backend), others_(std::move(others)) {}

  Problems find();

 private:
  const Problems& recent_losses();

  const Backend& backend_;
  const std::function<Problems()> others_;
  std::optional<MonoTime> sampled_;
  health::Sample sample_;
  Problems losses_;
};

/// The health of what `rights` allow to be seen.
health::Entries gather_health(const Backend& backend, const access::Rights& rights);

/// "ok", "warning" or "failure": the worst of them.
std::string_view status_of(const health::Entries& entries);
std::string_view name_of(Problem::Severity severity);

nlohmann::json describe_health(const health::Entries& entries);

}  // namespace watchword::server
