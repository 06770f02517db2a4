#pragma once

#include <optional>
#include <span>

#include "archive/format/fragments.hpp"

/// Writes the boxes of the MP4 files that clips are. The video is track 1, and the sound track 2.
namespace watchword::archive {

/// A box that counts its entries.
std::string table_box(std::string_view type, std::size_t count, std::string_view entries);

/// A length on the movie's clock, as a field.
std::string movie_ticks(Duration length);

/// An `mvhd` box.
std::string movie_header(Duration length);

/// What a `trak` box holds.
struct TrackParts {
  bool video = true;
  const Track& first;  ///< It gives the clock, the display matrix and the size.
  std::span<const std::string> descriptions;
  Duration length{};
  std::int64_t ticks = 0;  ///< Of all its samples.
  std::string edits;       ///< An `edts` box, if any.
  std::string tables;      ///< The boxes of `stbl`, but for `stsd`.
};

std::string track_box(const TrackParts& parts);

/// The nearest tick. A damaged file's times can lie centuries apart, so it is capped where no product overflows.
std::int64_t ticks_of(Duration length, std::int64_t ticks_per_second);

/// A fragmented MP4 whose fragments each start with their only keyframe, and reorder no pictures.
struct FragmentedMovie {
  /// One track's samples in one fragment. Times count from the movie's start.
  struct Samples {
    std::vector<Duration> times;
    Duration end{};
    std::vector<std::uint32_t> sizes;
    std::string bytes;
    std::uint32_t description = 0;

    void add(Duration time, std::string_view sample);
  };

  /// Where a fragment starts in each track, and its size.
  struct Reference {
    std::array<Duration, 2> starts;
    std::uint64_t bytes;
  };

  static constexpr std::size_t most_references = 0xFFFF;

  Track video;
  std::vector<Track> sounds;  ///< The sound's formats, if it has any. The first sets its clock.

  /// The `ftyp` and `moov` boxes.
  std::string header(std::optional<Duration> length = {}) const;

  /// The `sidx` boxes, by which a player seeks among the fragments that follow them.
  std::string index(std::span<const Reference> fragments, Duration end) const;

  /// A `moof` and an `mdat` box, padded to `least_bytes`. The first is number 1.
  std::string fragment(std::uint32_t number, const Samples& pictures, const Samples& sound,
                       std::uint64_t least_bytes = 0) const;

  /// The most that a fragment adds to its samples' bytes.
  static std::uint64_t overhead(std::size_t samples) { return 192 + 8 * samples; }
};

}  // namespace watchword::archive
