#pragma once

#include <map>

#include "archive/settings.hpp"
#include "archive/shelf.hpp"

namespace watchword::archive {

using SettingsByCamera = std::map<std::string, CameraSettings>;

/// A camera's own limits, with the overall ages where it has none.
FootageLimits limits_of(const std::string& camera, const SettingsByCamera& cameras, const Settings& overall);

/// Chooses the footage that goes, oldest first, and never what is starred or has no row yet. One caller at a time, and
/// no star may be added during a call.
class Retention {
 public:
  Retention(Settings settings, Shelf& shelf) : settings_(settings), shelf_(shelf) {}

  void configure(const Settings& settings) { settings_ = settings; }

  Result<> prune_by_age(const SettingsByCamera& cameras, UtcTime now);
  Result<> prune_by_size(const SettingsByCamera& cameras);

  /// Frees at least `bytes`, if it can, and gives what it freed. It works during an outage too, as far as
  /// prepare_for_outage() has looked ahead.
  std::uint64_t free(std::uint64_t bytes);

  /// Notes the oldest files that may go. Call it again, or forget them, when a star is added.
  Result<> prepare_for_outage();
  void forget_spares() { spares_.clear(); }

 private:
  Result<> prune_before(store::RecordingQuery query, UtcTime limit);
  Result<> prune_bytes(const std::string& camera, std::uint64_t bytes, std::uint64_t& freed);
  Result<> remove(std::span<const store::Recording> recordings);

  Settings settings_;
  Shelf& shelf_;
  std::set<store::Recording> spares_;
};

}  // namespace watchword::archive
