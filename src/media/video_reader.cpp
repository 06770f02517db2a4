#include "media/video_reader.hpp"

#include <deque>

#include "media/decoder.hpp"
#include "media/demuxer.hpp"
#include "media/display.hpp"
#include "media/timeline.hpp"

namespace watchword::media {

struct VideoReader::State {
  std::filesystem::path file;
  std::unique_ptr<Demuxer> demuxer;
  std::shared_ptr<const VideoFormat> format;
  FileClock clock;
  Decoder decoder;
  std::deque<Frame> ready;
  std::uint64_t corrupt_packets = 0;
  bool ended = false;
  bool gave_frame = false;

  Result<Decoded> decode_next() {
    auto data = demuxer->read();
    if (!data) return std::unexpected(data.error());
    ended = *data == nullptr;
    if (ended) return decoder.drain();
    // A missing timestamp passes through as it is, so that the decoder can guess one.
    const MediaTime time{Duration((*data)->pts)};
    const MediaTime decode_time{Duration((*data)->dts)};
    return decoder.decode({.data = std::move(*data), .format = format, .time = time, .decode_time = decode_time});
  }
};

Result<VideoReader> VideoReader::open(const std::filesystem::path& file) {
  auto demuxer = Demuxer::open_file(file);
  if (!demuxer) return fail(demuxer.error().fault, "{}: {}", file.string(), demuxer.error().message);
  auto format = make_format((*demuxer)->parameters());
  const FileClock clock((*demuxer)->clock_may_jump());
  return VideoReader(std::make_unique<State>(file, std::move(*demuxer), std::move(format), clock));
}

VideoReader::VideoReader(std::unique_ptr<State> state) : state_(std::move(state)) {}
VideoReader::VideoReader(VideoReader&&) noexcept = default;
VideoReader& VideoReader::operator=(VideoReader&&) noexcept = default;
VideoReader::~VideoReader() = default;

bool VideoReader::has_rotation_tag() const { return orientation_of(*state_->demuxer->parameters()) != Orientation(); }

void VideoReader::rotate(int degrees) { state_->format = make_format(rotated(*state_->format->parameters, degrees)); }

Result<std::optional<Frame>> VideoReader::next() {
  State& state = *state_;
  while (state.ready.empty() && !state.ended) {
    auto decoded = state.decode_next();
    if (!decoded) return fail(decoded.error().fault, "{}: {}", state.file.string(), decoded.error().message);
    state.corrupt_packets += decoded->corrupt ? 1 : 0;
    std::ranges::move(decoded->frames, std::back_inserter(state.ready));
  }
  if (state.ready.empty()) {
    if (state.gave_frame) return std::nullopt;
    return fail(Fault::invalid,
                "{}: no picture in it can be decoded; it is damaged, or past the limit of {} megapixels",
                state.file.string(), Decoder::max_pixels / 1'000'000);
  }
  Frame frame = std::move(state.ready.front());
  state.ready.pop_front();
  frame.time = MediaTime(state.clock.advance(timestamp_of(frame.time.time_since_epoch().count())));
  state.gave_frame = true;
  return frame;
}

std::optional<Duration> VideoReader::duration() const { return state_->demuxer->duration(); }

std::uint64_t VideoReader::corrupt_packets() const { return state_->corrupt_packets; }

Result<Frame> read_image(const std::filesystem::path& file) {
  return VideoReader::open(file).and_then(&VideoReader::next).transform([](const auto& frame) { return *frame; });
}

}  // namespace watchword::media
