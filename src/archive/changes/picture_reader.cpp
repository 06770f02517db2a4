#include "archive/changes/picture_reader.hpp"

#include <numbers>

#include "archive/changes/spans.hpp"
#include "archive/format/boxes.hpp"

namespace watchword::archive {
namespace {

int quarter_turns_of(const Track& track) {
  Fields matrix(track.matrix);
  const auto cosine = static_cast<std::int32_t>(matrix.word());
  const auto sine = static_cast<std::int32_t>(matrix.word());
  return static_cast<int>(std::lround(std::atan2(sine, cosine) * 2 / std::numbers::pi) + 4) % 4;
}

}  // namespace

Result<PictureReader> PictureReader::open(const Catalog& catalog, const std::string& camera, TimeRange range,
                                          UtcTime::duration margin) {
  constexpr std::chrono::milliseconds seam(500);
  PictureReader reader;
  reader.opener_ = catalog.opener();
  auto& spans = reader.spans_;
  const auto add = [&](const store::Recording& recording) {
    if (!catalog.reaches(recording)) {
      reader.misses_footage_ |= recording.end > range.from && recording.start < range.to;
    } else if (recording.start < recording.end && (spans.empty() || recording.end > spans.back().to)) {
      if (spans.empty() || recording.start > spans.back().to + seam) spans.push_back({recording.start, recording.end});
      spans.back().to = recording.end;
      reader.recordings_.push_back(recording);
    }
    return true;
  };
  const Result<> listed = catalog.each({.camera = camera, .range = {range.from - margin, range.to + margin}}, add);
  if (!listed) return std::unexpected(listed.error());
  if (!spans_within(spans, range).empty()) return reader;
  if (const Result<> here = catalog.available(); !here) return std::unexpected(here.error());
  if (!reader.misses_footage_) return no_footage(camera, range);
  return catalog.out_of_reach();
}

Result<> PictureReader::read(std::span<const UtcTime> times, UtcTime::duration slack,
                             const std::function<void(const Picture&)>& take, const std::stop_token& stop) {
  while (!times.empty()) {
    auto next = std::ranges::upper_bound(recordings_, times.front(), {}, &store::Recording::start);
    if (next == recordings_.begin()) ++next;
    const auto in_file = [&](UtcTime time) { return next == recordings_.end() || time < next->start; };
    const auto count = static_cast<std::size_t>(std::ranges::partition_point(times, in_file) - times.begin());
    Result<> done = load(*std::prev(next)).and_then([&] {
      std::vector<std::uint32_t> places;
      for (const UtcTime time : times.first(count)) places.push_back(open_->place_for(time, slack));
      return open_->decode(places, take, stop);
    });
    if (!done && (done.error().fault == Fault::unavailable || done.error().fault == Fault::cancelled)) return done;
    times = times.subspan(count);
  }
  return {};
}

Result<> PictureReader::load(const store::Recording& recording) {
  if (open_ && open_->recording == recording) return {};
  open_.reset();
  auto file = on_disk([&] { return opener_(recording); });
  if (!file) return std::unexpected(file.error());
  return read_recording(*file, recording).and_then([&](const Footage& footage) {
    return PictureList::of(*file, footage).transform([&](PictureList list) {
      std::vector<std::uint32_t> order = list.showing_order();
      open_ = std::make_unique<OpenFile>(recording, std::move(*file), std::move(list), std::move(order),
                                         quarter_turns_of(footage.tracks[video_track]));
    });
  });
}

std::uint32_t PictureReader::OpenFile::place_for(UtcTime time, UtcTime::duration slack) const {
  std::uint32_t shown = order.front();
  std::optional<std::uint32_t> keyframe;
  Duration nearest = slack;
  for (const std::uint32_t place : order) {
    const Duration ahead = list.pictures[place].time - time.time_since_epoch();
    if (ahead <= Duration()) shown = place;
    if (!list.pictures[place].keyframe || std::chrono::abs(ahead) >= nearest) continue;
    nearest = std::chrono::abs(ahead);
    keyframe = place;
  }
  return keyframe.value_or(shown);
}

Result<> PictureReader::OpenFile::decode(std::span<const std::uint32_t> places,
                                         const std::function<void(const Picture&)>& take,
                                         const std::stop_token& stop) const {
  const auto entry_of = [&](const std::uint32_t& place) { return PictureRun::of(list, {&place, 1}).first; };
  while (!places.empty()) {
    // Those that need the same keyframe are decoded in one pass.
    std::size_t count = 1;
    while (count < places.size() && entry_of(places[count]) == entry_of(places.front())) ++count;
    std::span wanted = places.first(count);
    const PictureRun run = PictureRun::of(list, wanted);
    const std::vector<Duration> times = run.times(list);
    auto time = times.begin();
    const auto pick = [&](const std::optional<media::Frame>& frame) {
      for (; !wanted.empty() && list.pictures[wanted.front()].time <= *time; wanted = wanted.subspan(1)) {
        // Rounded up, so that asking for this time gives this picture again.
        if (frame) take({*frame, UtcTime(std::chrono::ceil<UtcTime::duration>(*time)), quarter_turns});
      }
      ++time;
      return Result<>();
    };
    if (Result<> done = decode_run(list, run, reader_of(file), pick, stop); !done) return done;
    places = places.subspan(count);
  }
  return {};
}

}  // namespace watchword::archive
