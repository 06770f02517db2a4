#pragma once

#include "archive/format/layout.hpp"

/// Saves what is sound in a damaged recording. These throw std::system_error.
namespace watchword::archive {

/// Whether a file has any fragment whose checksum is right, which no other program's file has.
bool has_sound_fragment(const std::filesystem::path& file);

/// Writes each run of sound fragments in `file` as an unfiled recording, and gives their length. A damaged header is
/// taken from a file nearby, if its pictures decode with that. `file` itself is kept, with ".damaged" added to its
/// name. After a failure all is as it was.
Duration salvage(const Layout& layout, const store::Recording& named, const std::filesystem::path& file);

}  // namespace watchword::archive
