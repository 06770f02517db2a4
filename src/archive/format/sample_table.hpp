#pragma once

#include "archive/format/fragments.hpp"

namespace watchword::archive {

/// Builds the `trak` box of an ordinary MP4, sample by sample. Times count from any origin that all calls share.
class SampleTable {
 public:
  enum class Kind { video, sound };

  explicit SampleTable(Kind kind) : kind_(kind) {}

  /// The sample is decoded at `time`, and the one before lasts until then. `offset` counts from the start of the data.
  void add(const Track& track, const Sample& sample, Duration time, std::uint64_t offset);

  bool empty() const { return count_ == 0; }
  std::size_t table_bytes() const { return sizes_.size() + 8 * (durations_.size() + delays_.size() + chunks_.size()); }

  /// When the last sample's decoding ends, and when the last showing does.
  Duration end() const { return time_of(last_tick_ + last_duration_); }
  Duration shown_end() const { return time_of(shown_end_); }

  /// What lies before `start` is decoded and not shown. The data begins at `data_offset` in the file.
  std::string trak(Duration start, std::uint64_t data_offset) const;

 private:
  struct Run {
    std::uint32_t count;
    std::uint32_t value;
  };

  struct Chunk {
    std::uint64_t offset;
    std::uint32_t samples;
    std::uint32_t description;
  };

  static void extend(std::vector<Run>& runs, std::uint32_t value);
  Duration time_of(std::int64_t ticks) const { return origin_ + first_.time_of(ticks); }
  std::int64_t ticks_in(Duration length) const;
  std::string edits(Duration start) const;
  std::string tables(std::uint64_t data_offset) const;

  Kind kind_;
  Track first_{.ticks_per_second = 1};
  Duration origin_{};
  std::vector<std::string> descriptions_;

  std::uint32_t count_ = 0;
  std::int64_t last_tick_ = 0;
  std::int64_t last_duration_ = 0;
  std::int64_t shown_end_ = 0;
  std::uint64_t data_end_ = 0;
  std::vector<Run> durations_;  ///< Of all samples but the last.
  std::vector<Run> delays_;
  std::vector<Chunk> chunks_;
  std::string sizes_;
  std::string keyframes_;
};

/// An `ftyp` and a `moov` box, and the head of an `mdat` box of `data_bytes`. `sound` may be empty.
std::string movie_head(const SampleTable& video, const SampleTable& sound, Duration start, std::uint64_t data_bytes);

}  // namespace watchword::archive
