#pragma once

#include "archive/shelf.hpp"

/// Recorded footage as HLS (RFC 8216). Segments are the recordings' own fragments, moved onto one clock.
namespace watchword::archive {

/// It names "footage/START/init.mp4" and "footage/START/NAME.m4s", where START is a recording's, in milliseconds
/// since 1970. It covers the range in whole segments, and marks each gap as a discontinuity.
Result<std::string> replay_playlist(const Shelf& shelf, const std::string& camera, TimeRange range);

/// One of the files that a playlist names.
Result<std::string> replay_file(const Layout& layout, const store::Recording& recording, std::string_view name);

/// The same, on whichever node it lies. This asks the database only about a file that is not here.
Result<std::string> replay_file(const Shelf& shelf, const store::Recording& recording, std::string_view name);

}  // namespace watchword::archive
