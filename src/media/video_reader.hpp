#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "base/error.hpp"
#include "media/frame.hpp"

namespace watchword::media {

/// Decodes every frame of a video or image file, in order, on the calling thread. Time starts at zero.
class VideoReader {
 public:
  static Result<VideoReader> open(const std::filesystem::path& file);
  VideoReader(VideoReader&&) noexcept;
  VideoReader& operator=(VideoReader&&) noexcept;
  ~VideoReader();

  bool has_rotation_tag() const;

  /// Turns the frames further than any tag does, clockwise by a multiple of 90 degrees. Call it before next().
  void rotate(int degrees);

  /// Empty at the end of the file.
  Result<std::optional<Frame>> next();

  std::optional<Duration> duration() const;

  /// Packets that could not be decoded and were passed over.
  std::uint64_t corrupt_packets() const;

 private:
  struct State;
  explicit VideoReader(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

Result<Frame> read_image(const std::filesystem::path& file);

}  // namespace watchword::media
