#pragma once

#include <string>

#include "base/error.hpp"

struct AVBufferRef;

namespace watchword::media {

/// Hardware that decodes video.
struct Hwaccel {
  std::string kind;    ///< FFmpeg's name, "vaapi" or "cuda". Empty for none.
  std::string device;  ///< A render node or a GPU's number. Empty for the first.
};

/// For the decoders that open from now on. Call it before other threads decode. Fails, with the cause, if the hardware
/// cannot be had.
Result<> choose_hwaccel(const Hwaccel& hwaccel);

/// A new reference to the chosen hardware, or null.
AVBufferRef* share_hwaccel();

}  // namespace watchword::media
