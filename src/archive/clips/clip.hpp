#pragma once

#include "archive/clips/picture_run.hpp"
#include "archive/storage/catalog.hpp"

namespace watchword::archive {

/// A range of one camera's footage as an ordinary MP4 that exists nowhere: its head is made here, and its data is read
/// from the recordings as it is asked for. Immutable.
class Clip {
 public:
  /// A gap keeps its length up to this, since MP4 counts a picture's duration in 32 bits.
  static constexpr Duration longest_gap = std::chrono::hours(1);

  /// Every sample of a clip. The offsets are in its data, and the times share the origin of `start`.
  struct Listing {
    Duration start{};
    Duration end = Duration::max();  ///< Lower it to leave out of a masked clip all that is shown or heard later.
    PictureList video;
    std::vector<ListedSample> sound;
    std::vector<Track> sound_formats;

    std::size_t memory_bytes() const { return (video.pictures.size() + sound.size()) * sizeof(ListedSample); }
  };

  /// Fills `listing`, if there is one.
  static Result<Clip> make(const Catalog& catalog, const std::string& camera, TimeRange range,
                           Listing* listing = nullptr);

  std::uint64_t size() const { return head_.size() + data_bytes_; }

  /// Fails once the footage has been pruned or cut.
  Result<std::string> read(std::uint64_t offset, std::uint64_t count) const;
  Result<std::string> read_data(std::uint64_t offset, std::uint64_t count) const {
    return read(head_.size() + offset, count);
  }

  /// Fails if reading these bytes of the data would, and reads none.
  Result<> check_data(std::uint64_t first, std::uint64_t last) const;

  /// The files that it is made of, each with the bytes that it had then.
  const std::vector<store::Recording>& recordings() const { return recordings_; }

  /// What time zero shows: the range's start, or else the first picture after it.
  UtcTime start() const { return UtcTime(std::chrono::floor<UtcTime::duration>(start_)); }

  /// How long it plays.
  Duration length() const { return length_; }

  /// The times of all its pictures, with those before its start that are only decoded.
  TimeRange pictured() const { return pictured_; }

  /// Where in the clip a moment falls. Negative before its start.
  Duration offset_of(UtcTime time) const;

  /// The moment that a time in its listing shows.
  UtcTime moment_of(Duration listed) const;

  /// The same for equal bytes.
  const std::string& fingerprint() const { return fingerprint_; }

  std::size_t memory_bytes() const { return head_.size() + extents_.size() * sizeof(Extent); }

 private:
  class Maker;

  /// Bytes of the data that come from one place.
  struct Extent {
    std::uint64_t start;
    std::uint64_t bytes;
    std::size_t recording;
    std::uint64_t file_offset;
    std::string_view repeated;  ///< If set, this stands in place of a file's bytes.
  };

  /// From `time` on, this much has been taken out of long gaps.
  struct Skip {
    Duration time;
    Duration total;
  };

  explicit Clip(Catalog::Opener open) : open_(std::move(open)) {}

  Catalog::Opener open_;
  std::string head_;
  std::string fingerprint_;
  std::vector<store::Recording> recordings_;
  std::vector<Extent> extents_;
  std::uint64_t data_bytes_ = 0;
  Duration start_{};  ///< Since 1970, as are the skips' times.
  Duration length_{};
  TimeRange pictured_{UtcTime::max(), UtcTime::min()};
  std::vector<Skip> skips_;
};

std::unexpected<Error> too_much_to_mask();

}  // namespace watchword::archive
