#pragma once

#include "config/configuration.hpp"
#include "store/database.hpp"

namespace watchword::app {

/// The changes made over the API, as the database holds them for all nodes. One caller at a time.
class SavedChanges {
 public:
  explicit SavedChanges(store::Database& database) : database_(database) {}

  /// Lays them over the file's settings.
  Result<config::Configuration> load(const config::Configuration& declared);

  /// The same, or empty if nobody else has saved any since.
  Result<std::optional<config::Configuration>> catch_up(const config::Configuration& current);

  /// Fails as a conflict if another node has saved since.
  Result<> save(const config::Configuration& changed);

 private:
  store::Database& database_;
  std::string known_;
};

}  // namespace watchword::app
