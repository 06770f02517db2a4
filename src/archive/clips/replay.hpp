#pragma once

#include "archive/clips/masker.hpp"
#include "archive/storage/catalog.hpp"

/// Recorded footage as HLS (RFC 8216). Segments are the recordings' own fragments, moved onto one clock, or
/// where there are masks, their pictures encoded again.
namespace watchword::archive {

/// What hides the masks of a camera's pictures from a range of time.
using FindPainter = std::function<media::Painter(TimeRange)>;

/// It names "footage/START/init.mp4" and "footage/START/NAME.m4s", where START is a recording's, in milliseconds
/// since 1970. It covers the range in whole segments, and marks each gap as a discontinuity.
Result<std::string> replay_playlist(const Catalog& catalog, const std::string& camera, TimeRange range,
                                    const FindPainter& find_painter);

/// A recording, open to serve the files that a playlist names. For one thread at a time.
class Replay {
 public:
  /// On whichever node it lies. This asks the database only about a file that is not here.
  static Result<Replay> open(const Catalog& catalog, const store::Recording& recording);

  /// The times of its pictures. A recording is masked as a whole, since its segments share a header.
  TimeRange pictured() const;

  /// As it was recorded.
  Result<std::string> read(std::string_view name) const;

  /// For one of the masker's jobs.
  Result<std::string> read_masked(std::string_view name, const media::Painter& painter, Masker& masker) const;

 private:
  Replay(File file, Footage footage) : file_(std::move(file)), footage_(std::move(footage)) {}

  File file_;
  Footage footage_;
};

}  // namespace watchword::archive
