#pragma once

// Private to this module.

#include "base/error.hpp"
#include "media/ffmpeg.hpp"

namespace watchword::media {

struct ChosenTrack {
  AVStream* stream = nullptr;
  std::string warning;  ///< Names the other tracks, if there are some and none was asked for.
};

/// `wanted` is a number from 1, a language's code of two or three letters, or empty for the default track.
Result<ChosenTrack> choose_sound_track(const AVFormatContext& input, std::string_view wanted);

}  // namespace watchword::media
