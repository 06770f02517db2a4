#include "archive/export/plan.hpp"

#include <ranges>

#include "archive/clips/excerpt.hpp"

namespace watchword::archive {
namespace {

/// Files that follow one another may be this far apart.
constexpr std::chrono::milliseconds seam(2);

/// It bounds the memory that a stretch's tables take.
constexpr std::chrono::hours usual_stretch(1);

Gap explain_gap(TimeRange range, const Coverage& listed) {
  const auto reaches_in = [&](TimeRange span) { return span.from + seam < range.to && span.to - seam > range.from; };
  if (std::ranges::any_of(listed.out_of_reach | std::views::values | std::views::join, reaches_in))
    return {range, Gap::Cause::out_of_reach};
  return {range, std::ranges::any_of(listed.spans, reaches_in) ? Gap::Cause::damaged : Gap::Cause::not_recorded};
}

}  // namespace

Result<Clip> Stretch::clip(const Catalog& catalog, Clip::Listing* listing) const {
  return Clip::make(catalog, files.front().camera, range, listing).and_then([&](Clip made) -> Result<Clip> {
    for (const store::Recording& file : files) {
      const auto found = std::ranges::find(made.recordings(), file);
      if (found == made.recordings().end() || found->bytes < file.bytes)
        return fail(Fault::not_found, "the recording of {} has gone meanwhile", format_rfc3339(file.start));
    }
    return made;
  });
}

Result<ExportPlan> ExportPlan::make(const Catalog& catalog, const std::string& camera, TimeRange range) {
  const auto listed = find_coverage(catalog, camera, range);
  if (!listed) return std::unexpected(listed.error());
  ExportPlan plan;
  Track format;
  const auto add = [&](const store::Recording& row, const Footage& footage) {
    const store::Recording file = footage.recording();
    TimeRange span{std::max(file.start, range.from), std::min(file.end, range.to)};
    const Track& track = footage.tracks[video_track];
    if (span.to - span.from <= seam) return Result<>();
    Stretch* last = plan.stretches.empty() ? nullptr : &plan.stretches.back();
    const bool turned = last != nullptr && track.matrix != format.matrix;
    if (last == nullptr || turned || track.codec() != format.codec() || span.from > last->range.to + seam ||
        last->range.to - last->range.from >= usual_stretch) {
      if (last != nullptr) span.from = std::max(span.from, last->range.to);
      if (span.from >= span.to) return Result<>();
      last = &plan.stretches.emplace_back(Stretch{.range = span, .turned = turned});
    }
    format = track;
    last->range.to = std::max(last->range.to, span.to);
    last->files.emplace_back(row).bytes = footage.bytes;
    return Result<>();
  };
  return visit_footage(catalog, camera, range, add).transform([&] {
    UtcTime reached = range.from;
    const auto reach = [&](TimeRange next) {
      if (next.from > reached + seam) plan.gaps.push_back(explain_gap({reached, next.from}, *listed));
      reached = next.to;
    };
    for (const Stretch& stretch : plan.stretches) reach(stretch.range);
    reach({range.to, range.to});
    return std::move(plan);
  });
}

}  // namespace watchword::archive
