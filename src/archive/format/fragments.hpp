#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "base/time.hpp"

/// Reads the `moov` and `moof` boxes that FFmpeg's muxer writes. These throw Malformed.
namespace watchword::archive {

inline constexpr std::size_t video_track = 0;
inline constexpr std::size_t sound_track = 1;

inline constexpr std::uint32_t aac_frame_ticks = 1024;

struct Track {
  std::uint32_t ticks_per_second = 0;
  std::string description;  ///< The sample entry, whole: the codec and its parameters.
  std::string matrix;       ///< The display matrix, as `tkhd` holds it. It says how the picture is turned.
  std::string size;         ///< The width and height that follow it, which are those of the picture with square pixels.

  std::string_view codec() const { return std::string_view(description).substr(4, 4); }
  Duration time_of(std::int64_t ticks) const { return Duration(ticks * 1'000'000 / ticks_per_second); }

  bool operator==(const Track&) const = default;
};

/// One packet. Its times are in its track's ticks.
struct Sample {
  std::uint64_t offset = 0;  ///< In the file.
  std::int64_t decode_time = 0;
  std::uint32_t bytes = 0;
  std::uint32_t duration = 0;
  std::int32_t delay = 0;  ///< From its decoding to its showing.
  bool keyframe = false;
};

/// A `moof` box and its `mdat`. It has at least one picture.
struct Fragment {
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  std::array<std::vector<Sample>, 2> samples;  ///< By track.
  std::array<std::size_t, 2> time_offsets{};   ///< Where in it each track's 64-bit first decoding time stands, or zero.

  std::int64_t first_tick() const { return samples[video_track].front().decode_time; }
  std::int64_t end_tick() const {
    return samples[video_track].back().decode_time + samples[video_track].back().duration;
  }
};

/// From a `moov` box's body. There is at least one.
std::vector<Track> read_tracks(std::string_view moov);

/// From a `moof` box's body. The box stands at `offset`.
Fragment read_fragment(std::string_view moof, std::uint64_t offset);

}  // namespace watchword::archive
