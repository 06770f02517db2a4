#pragma once

#include <map>
#include <set>

#include "base/error.hpp"
#include "config/config.hpp"

namespace watchword::camera {

/// Where the masks lie once the picture is turned clockwise by a multiple of 90 degrees, which may be negative.
std::vector<Polygon> turned(std::vector<Polygon> masks, int degrees);

/// What outlasts a camera's settings: the masks and rotations that it has had and, once it is removed, how its footage
/// is kept. Plain data with no I/O.
class Past {
 public:
  struct MaskPeriod {
    TimeRange range;
    std::vector<Polygon> masks;
    int rotate = 0;  ///< Of the picture that their coordinates are in.
  };

  struct Turn {
    UtcTime since;
    int rotate = 0;
  };

  struct Record {
    config::Recording recording;      ///< Only its rolls and limits are stored.
    std::vector<MaskPeriod> periods;  ///< Oldest first. The last may have no end yet.
    std::optional<UtcTime> removed;
    std::set<std::string> nodes;  ///< Those whose settings have the camera. A lone server is "".
    std::vector<Turn> turns;      ///< Oldest first. Before the first, the picture was not turned.
  };

  static Result<Past> parse(std::string_view text);
  std::string text() const;

  /// Takes in the cameras that `node` has now, and gives those that it had before and has no more.
  std::vector<std::string> update(const std::vector<config::Camera>& present, const std::string& node, UtcTime now);

  /// The masks that were in force at any time in the range, and the newest ones, with those of `settings` if given.
  /// They are turned to fit the pictures of the range, which all have one rotation.
  std::vector<Polygon> masks(const std::string& camera, TimeRange range,
                             const config::Camera* settings = nullptr) const;

  /// For live pictures. A mask that was left as it was when the rotation changed also covers the place that it hid.
  std::vector<Polygon> live_masks(const config::Camera& settings) const;

  std::map<std::string, Record> cameras;
};

}  // namespace watchword::camera
