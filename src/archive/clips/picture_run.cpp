#include "archive/clips/picture_run.hpp"

#include <numeric>

#include "media/convert.hpp"
#include "media/decoder.hpp"
#include "media/still.hpp"

namespace watchword::archive {

Result<> read_samples(std::span<const ListedSample> samples, const ReadBytes& read,
                      const std::function<Result<>(const ListedSample&, std::string_view bytes)>& take) {
  constexpr std::uint64_t usual_read = 2 << 20;
  while (!samples.empty()) {
    const std::uint64_t start = samples.front().offset;
    std::uint64_t length = 0;
    std::size_t count = 0;
    while (count < samples.size() && samples[count].offset == start + length && length < usual_read)
      length += samples[count++].bytes;
    const auto bytes = read(start, length);
    if (!bytes) return std::unexpected(bytes.error());
    if (bytes->size() != length) return fail(Fault::not_found, "a recording has shrunk");
    for (const ListedSample& sample : samples.first(count)) {
      if (auto taken = take(sample, std::string_view(*bytes).substr(sample.offset - start, sample.bytes)); !taken)
        return taken;
    }
    samples = samples.subspan(count);
  }
  return {};
}

Result<PictureList> PictureList::of(const File& file, const Footage& footage) {
  return reader_of(file)(0, footage.header_bytes).and_then(media::stored_format).transform([&](const auto& format) {
    PictureList list{.formats = {format}};
    for (const Fragment& fragment : footage.fragments) {
      for (const Sample& sample : fragment.samples[video_track]) {
        list.pictures.push_back({footage.time_of(video_track, sample.decode_time + std::max(sample.delay, 0)),
                                 sample.offset, sample.bytes, 0, sample.keyframe});
      }
    }
    return list;
  });
}

std::vector<std::uint32_t> PictureList::showing_order() const {
  std::vector<std::uint32_t> order(pictures.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t place) { return pictures[place].time; });
  return order;
}

PictureRun PictureRun::of(const PictureList& list, std::span<const std::uint32_t> wanted) {
  // Bounds the work for a stream that sends no keyframes.
  constexpr std::uint32_t longest_gop = 10'000;
  const auto [first, last] = std::ranges::minmax(wanted);
  PictureRun run{first, last, list.pictures[wanted.front()].time, list.pictures[wanted.back()].time};
  // In an open GOP, the pictures that are shown before the keyframe need the GOP before.
  const auto is_entry = [&](const ListedSample& picture) { return picture.keyframe && picture.time <= run.earliest; };
  while (run.first > 0 && first - run.first < longest_gop && !is_entry(list.pictures[run.first])) --run.first;
  return run;
}

std::span<const ListedSample> PictureRun::to_decode(const PictureList& list) const {
  return std::span(list.pictures).subspan(first, last - first + 1);
}

std::vector<Duration> PictureRun::times(const PictureList& list) const {
  std::vector<Duration> shown;
  for (const ListedSample& picture : to_decode(list)) {
    if (earliest <= picture.time && picture.time <= latest) shown.push_back(picture.time);
  }
  std::ranges::sort(shown);
  return shown;
}

Result<> decode_run(const PictureList& list, const PictureRun& run, const ReadBytes& read, const TakeFrame& take,
                    const std::stop_token& stop) {
  const std::vector<Duration> times = run.times(list);
  auto next = times.begin();
  std::optional<media::Frame> newest;
  const auto show = [&](Duration until) {
    Result<> taken;
    for (; taken && next != times.end() && *next <= until; ++next) taken = take(newest);
    return taken;
  };
  const auto show_all = [&](const media::Decoded& decoded) -> Result<> {
    for (const media::Frame& frame : decoded.frames) {
      newest = frame;
      if (auto shown = show(frame.time.time_since_epoch()); !shown) return shown;
    }
    return {};
  };
  media::Decoder decoder;
  const auto decode = [&](const ListedSample& picture, std::string_view bytes) -> Result<> {
    if (stop.stop_requested()) return fail(Fault::cancelled, "the server is stopping");
    if (bytes.empty()) return {};  // To a decoder, that is the stream's end.
    return decoder.decode(media::stored_packet(list.formats[picture.format], bytes, MediaTime(picture.time)))
        .and_then(show_all);
  };
  return read_samples(run.to_decode(list), read, decode)
      .and_then([&] { return decoder.drain().and_then(show_all); })
      .and_then([&] { return show(Duration::max()); });
}

Result<media::Frame> decode_picture(const PictureList& list, std::uint32_t place, const ReadBytes& read,
                                    const std::stop_token& stop) {
  Result<media::Frame> found = fail(Fault::internal, "the recorded picture cannot be decoded");
  const auto keep = [&](const std::optional<media::Frame>& frame) {
    if (frame) found = *frame;
    return Result<>();
  };
  return decode_run(list, PictureRun::of(list, {&place, 1}), read, keep, stop).and_then([&] { return found; });
}

Result<media::PictureFormat> format_to_hold(const PictureList& list, const ReadBytes& read) {
  const auto largest = std::ranges::max_element(list.pictures, {}, [&](const ListedSample& picture) {
    const media::Size size = list.formats[picture.format]->size;
    return std::pair(picture.keyframe, size.width * size.height);
  });
  const auto frame = decode_picture(list, largest - list.pictures.begin(), read);
  if (!frame && frame.error().fault != Fault::internal) return std::unexpected(frame.error());
  // One damaged picture must not cost the rest.
  const media::Size stated = list.formats[largest->format]->size;
  return media::PictureFormat::of(
      frame ? *frame : media::black_frame({std::max(stated.width, 16), std::max(stated.height, 16)}));
}

ReadBytes reader_of(const File& file) {
  return
      [&file](std::uint64_t offset, std::uint64_t count) { return on_disk([&] { return file.read(offset, count); }); };
}

}  // namespace watchword::archive
