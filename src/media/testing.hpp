#pragma once

#include <vector>

#include "media/convert.hpp"
#include "media/source.hpp"
#include "media/video_writer.hpp"

/// Helpers for unit tests only.
namespace watchword::testing {

/// A chequered box that has walked `step` steps to the right over a grey ground.
inline media::Image walking_box(media::Size size, int step) {
  media::Image image{size, std::vector<std::uint8_t>(static_cast<std::size_t>(size.width) * size.height * 3, 110)};
  const int left = 4 + 3 * step;
  for (int y = size.height / 3; y < size.height * 2 / 3; ++y) {
    for (int x = left; x < std::min(left + size.width / 8, size.width); ++x) {
      const int shade = ((x - left) / 4 + y / 4) % 2 == 0 ? 240 : 20;
      std::fill_n(image.rgb.begin() + (y * size.width + x) * 3, 3, shade);
    }
  }
  return image;
}

/// H.264 with one keyframe.
inline void write_clip(const std::filesystem::path& file, int frames, Duration interval,
                       media::Size size = {160, 120}) {
  auto writer = media::VideoWriter::create(file, size).value();
  for (int step = 0; step < frames; ++step) {
    writer.write(media::to_frame(walking_box(size, step), MediaTime(interval * step))).value();
  }
  writer.finish().value();
}

/// The packets of a clip, as a camera would send them at ten frames a second, without the wait.
inline std::vector<media::Packet> camera_packets(const std::filesystem::path& file, int frames,
                                                 media::Size size = {160, 120}) {
  write_clip(file, frames, std::chrono::milliseconds(1), size);
  auto source = media::Source::open({file}, {}).value();
  std::vector<media::Packet> packets;
  for (int step = 0; step < frames; ++step) {
    media::Packet& packet = packets.emplace_back(source.read().value());
    packet.time = packet.decode_time = packets.front().time + std::chrono::milliseconds(100) * step;
  }
  return packets;
}

}  // namespace watchword::testing
