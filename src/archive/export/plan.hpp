#pragma once

#include "archive/clips/clip.hpp"

namespace watchword::archive {

/// Unbroken footage that one MP4 holds.
struct Stretch {
  TimeRange range;
  std::vector<store::Recording> files;
  bool turned = false;  ///< Its rotation differs from that of the stretch before.

  /// Fails if some of its footage has gone since it was planned.
  Result<Clip> clip(const Catalog& catalog, Clip::Listing* listing = nullptr) const;
};

struct Gap {
  enum class Cause { not_recorded, out_of_reach, damaged };
  static constexpr std::array<std::string_view, 3> cause_names{"not_recorded", "out_of_reach", "damaged"};

  TimeRange range;
  Cause cause = Cause::not_recorded;
};

/// How an export divides a range of one camera. The stretches and the gaps are oldest first, and together cover it.
struct ExportPlan {
  std::vector<Stretch> stretches;
  std::vector<Gap> gaps;

  /// A stretch ends at a gap, at a change of codec or rotation, and after about an hour.
  static Result<ExportPlan> make(const Catalog& catalog, const std::string& camera, TimeRange range);
};

}  // namespace watchword::archive
