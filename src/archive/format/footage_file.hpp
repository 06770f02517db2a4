#pragma once

#include <optional>

#include "archive/format/file.hpp"
#include "archive/format/fragments.hpp"
#include "store/records.hpp"

/// The format of a recording's file: a fragmented MP4, with our additions in `free` boxes, which players skip.
///
///     ftyp moov LABEL (moof mdat SEAL)... INDEX
///
/// docs/recording.md describes them. The functions that read throw only for a failure of the disk.
namespace watchword::archive {

/// What makes a file ours.
struct Label {
  std::string camera;
  UtcTime start;   ///< Of the first picture.
  UtcTime origin;  ///< Of tick zero. It is earlier where the sound begins first.
};

std::string labelled(std::string header, const Label& label);

/// Adds a checksum, by which a fragment that a power cut has torn is known.
std::string sealed(std::string fragment);

/// A file's header and its whole fragments.
struct Footage {
  Label label;
  std::vector<Track> tracks;
  std::uint64_t header_bytes = 0;  ///< Without the label.
  std::vector<Fragment> fragments;
  std::uint64_t bytes = 0;  ///< Up to the end of what is whole.
  bool indexed = false;

  /// Since 1970.
  Duration time_of(std::size_t track, std::int64_t ticks) const {
    return label.origin.time_since_epoch() + tracks[track].time_of(ticks);
  }

  /// There must be a fragment.
  store::Recording recording() const;
};

enum class Depth {
  header,     ///< Gives no fragments.
  index,      ///< Reads the index, or else each `moof`.
  checksums,  ///< Reads every byte, and stops at the first fragment that is damaged.
};

/// Empty for a file that is not ours, or is of a newer format.
std::optional<Footage> read_footage(const File& file, Depth depth);

/// The fragments among a file's bytes whose checksums are right, wherever they lie.
std::vector<Fragment> find_sound_fragments(std::string_view bytes);

/// A fragment's length with its checksum.
std::uint64_t sealed_bytes(const Fragment& fragment);

/// Ends a file that has no index yet with one, so that a clip reads it in one go. `footage` is what it holds.
void append_index(const File& file, Footage& footage);

}  // namespace watchword::archive
