#pragma once

#include <array>
#include <functional>
#include <string_view>

#include "events/track.hpp"

/// What finished tracks are searched by.
namespace watchword::events {

enum class Colour { black, grey, white, red, orange, yellow, green, blue, purple, pink, brown };
inline constexpr std::array<std::string_view, 11> colour_names{"black", "grey", "white",  "red",  "orange", "yellow",
                                                               "green", "blue", "purple", "pink", "brown"};

enum class TrackSize { small, medium, large };
inline constexpr std::array<std::string_view, 3> size_names{"small", "medium", "large"};

/// In the order of heading_names.
enum class Heading { left, right, up, down };

/// By the longer side of its box, when that was largest.
TrackSize size_of(const TrackSummary& summary);

/// From where it began to where it ended: two for a diagonal, and none if it got nowhere.
std::vector<Heading> headings_of(const TrackSummary& summary);

/// Where a track's foot went, in two bytes for each point.
struct Trail {
  static Trail of(const TrackSummary& summary);

  std::vector<Point> points() const;
  /// Visits places all along it, about 1/255 of the picture apart.
  void walk(const std::function<void(Point)>& visit) const;
  bool enters(const Box& area) const;

  std::string bytes;
};

/// What a track looks like.
struct Appearance {
  /// From 0 to 1. Looks are compared whole, so a change to what they hold needs a migration that describes all anew.
  static float similarity(std::string_view look, std::string_view other);

  std::vector<Colour> colours;  ///< A person's top comes before their trousers.
  std::string look;             ///< Roots of histograms, a byte for each bin. Empty if there was no picture.
  std::array<int, 6> tones{};   ///< Mean L*, a* and b* of the upper and the lower part: a look in short.
};

/// The labels that one thing may be given from one time to the next.
std::vector<std::string> kindred_labels(const std::string& label);

}  // namespace watchword::events
