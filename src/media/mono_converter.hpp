#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "media/pcm_format.hpp"

struct AVFrame;

namespace watchword::media {

/// Fails as invalid for a rate or a number of channels that no recording has.
Result<> check_format(PcmFormat format);

int bytes_per_second(PcmFormat format);

/// Makes any sound into one channel at speech_rate, from -1 to 1. Channels in opposite phase add up and do not cancel,
/// and of surround sound it takes mostly the centre, where the dialogue is.
/// The result does not depend on how the input is cut. Each call appends to `mono`. One caller at a time.
class MonoConverter {
 public:
  MonoConverter();
  ~MonoConverter();

  /// The format may change from one frame to the next.
  Result<> add(const AVFrame& frame, std::vector<float>& mono);

  /// Bytes may be cut anywhere. The format must have passed check_format().
  Result<> add(std::string_view bytes, PcmFormat format, std::vector<float>& mono);

  /// From now on, sound of two channels is also appended to `stereo`, interleaved. Null stops that.
  void copy_stereo_to(std::vector<float>* stereo);

  /// Gives the last few milliseconds, which the filters hold back.
  void flush(std::vector<float>& mono);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace watchword::media
