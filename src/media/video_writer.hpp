#pragma once

#include <filesystem>
#include <memory>

#include "base/error.hpp"
#include "media/frame.hpp"

namespace watchword::media {

/// Encodes frames as H.264 into a file whose container its extension names.
class VideoWriter {
 public:
  /// Every frame must come from to_frame() and have `size`, whose sides are even.
  static Result<VideoWriter> create(const std::filesystem::path& file, Size size);
  VideoWriter(VideoWriter&&) noexcept;
  VideoWriter& operator=(VideoWriter&&) noexcept;
  ~VideoWriter();

  Result<> write(const Frame& frame);

  /// The file cannot be played without this.
  Result<> finish();

 private:
  struct State;
  explicit VideoWriter(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace watchword::media
