#pragma once

#include <map>
#include <set>

#include "base/error.hpp"
#include "config/config.hpp"

namespace watchword::camera {

/// What outlasts a camera's settings: the masks that it has had and, once it is removed, how its footage is kept.
/// Plain data with no I/O.
class Past {
 public:
  struct MaskPeriod {
    TimeRange range;
    std::vector<Polygon> masks;
  };

  struct Record {
    config::Recording recording;      ///< Only its rolls and limits are stored.
    std::vector<MaskPeriod> periods;  ///< Oldest first. The last may have no end yet.
    std::optional<UtcTime> removed;
    std::set<std::string> nodes;  ///< Those whose settings have the camera. A lone server is "".
  };

  static Result<Past> parse(std::string_view text);
  std::string text() const;

  /// Takes in the cameras that `node` has now, and gives those that it had before and has no more.
  std::vector<std::string> update(const std::vector<config::Camera>& present, const std::string& node, UtcTime now);

  /// The masks that were in force at any time in the range, and the newest ones.
  std::vector<Polygon> masks(const std::string& camera, TimeRange range) const;

  std::map<std::string, Record> cameras;
};

}  // namespace watchword::camera
