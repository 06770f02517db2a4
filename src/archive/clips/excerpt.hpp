#pragma once

#include <functional>
#include <stop_token>

#include "archive/storage/catalog.hpp"
#include "media/frame.hpp"

/// Finds the footage of a range of time. Safe on any thread; each call may wait on the database and the disk.
namespace watchword::archive {

/// Of footage in one clip or playlist.
inline constexpr std::chrono::hours longest_excerpt{25};

std::unexpected<Error> no_footage(const std::string& camera, TimeRange range);
std::unexpected<Error> too_much_footage();

/// The file's whole fragments, of which there is at least one.
Result<Footage> read_recording(const File& file, const store::Recording& recording);

using VisitFootage = std::function<Result<>(const store::Recording&, const Footage&)>;

/// Oldest first, until one fails. A file that is gone or damaged is passed over, which leaves a gap, and so is one
/// whose node is known to be out of reach, unless all are. Where two nodes' files overlap, the later takes over.
Result<> visit_footage(const Catalog& catalog, const std::string& camera, TimeRange range, const VisitFootage& visit);

/// The last keyframe that is shown by `time`, since 1970, or else the first picture.
const Sample& entry_point(const Footage& footage, Duration time);

/// The stretches that have footage, cut to the range.
struct Coverage {
  std::vector<TimeRange> spans;                                ///< These can be played.
  std::map<std::string, std::vector<TimeRange>> out_of_reach;  ///< By node.
};

Result<Coverage> find_coverage(const Catalog& catalog, const std::string& camera, TimeRange range);

/// A recorded picture.
struct Still {
  media::Frame frame;
  UtcTime time;
};

enum class Precision { keyframe, picture };

/// The last keyframe, or picture, that is shown by `time`.
Result<Still> find_still(const Catalog& catalog, const std::string& camera, UtcTime time,
                         Precision precision = Precision::keyframe, const std::stop_token& stop = {});

}  // namespace watchword::archive
