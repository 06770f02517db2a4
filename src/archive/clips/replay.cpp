#include "archive/clips/replay.hpp"

#include <cmath>
#include <ranges>

#include "archive/clips/excerpt.hpp"
#include "archive/format/boxes.hpp"
#include "archive/format/movie_boxes.hpp"
#include "base/number.hpp"

namespace watchword::archive {
namespace {

constexpr Duration usual_segment = std::chrono::seconds(4);
constexpr std::int64_t most_fragments = 16;

/// A file's clock starts before its first picture by less than this, so no segment's times are negative.
constexpr std::chrono::seconds clock_lead(5);

/// Spelled FIRST-COUNT-SHIFT.m4s.
struct SegmentName {
  std::int64_t first = 0;  ///< Of the recording's fragments.
  std::int64_t count = 0;
  std::int64_t shift_ms = 0;  ///< From the playlist's clock to the recording's.

  static std::optional<SegmentName> parse(std::string_view text) {
    constexpr std::int64_t largest = std::int64_t{1} << 40;
    if (!text.ends_with(".m4s")) return std::nullopt;
    text.remove_suffix(4);
    std::vector<std::int64_t> numbers;
    for (const auto part : std::views::split(text, '-'))
      numbers.push_back(parse_integer(std::string_view(part)).value_or(largest));
    if (numbers.size() != 3 || std::ranges::max(numbers) >= largest || numbers[1] == 0 || numbers[1] > most_fragments)
      return std::nullopt;
    return SegmentName{numbers[0], numbers[1], numbers[2]};
  }
};

TimeRange pictured_in(const Footage& footage) {
  // A reordered picture is shown after the recording's end.
  return {footage.label.start, footage.recording().end + std::chrono::seconds(1)};
}

class PlaylistWriter {
 public:
  PlaylistWriter(TimeRange range, FindPainter find_painter)
      : from_(range.from.time_since_epoch()),
        to_(range.to.time_since_epoch()),
        find_painter_(std::move(find_painter)) {}

  Result<> add(const store::Recording& recording, const Footage& footage) {
    const bool masked = find_painter_(pictured_in(footage)).hides();
    if (std::exchange(masked_, masked) != masked) tracks_.clear();
    const auto& fragments = footage.fragments;
    const auto start_of = [&](std::size_t index) {
      return footage.time_of(video_track, fragments[index].first_tick());
    };
    const auto is_entry = [&](std::size_t index) { return fragments[index].samples[video_track].front().keyframe; };
    std::size_t first = 0;
    for (std::size_t index = 0; index < fragments.size() && start_of(index) <= from_; ++index)
      first = is_entry(index) ? index : first;

    for (std::size_t next = first + 1; first < fragments.size() && start_of(first) < to_; ++next) {
      const Duration end = footage.time_of(video_track, fragments[next - 1].end_tick());
      const bool long_enough = next < fragments.size() && is_entry(next) && end - start_of(first) >= usual_segment;
      if (next < fragments.size() && end < to_ && !long_enough && next - first < most_fragments) continue;
      add_segment(recording, footage, start_of(first), end, first, next - first);
      first = next;
    }
    return {};
  }

  bool empty() const { return !end_; }

  std::string text() const {
    return formatted(
        "#EXTM3U\n#EXT-X-VERSION:6\n#EXT-X-PLAYLIST-TYPE:VOD\n#EXT-X-TARGETDURATION:{}\n{}#EXT-X-ENDLIST\n", target_,
        segments_);
  }

 private:
  void add_segment(const store::Recording& recording, const Footage& footage, Duration start, Duration end,
                   std::size_t first, std::size_t count) {
    const std::string folder = formatted("footage/{}/", to_epoch_ms(recording.start));
    const bool new_format = footage.tracks != tracks_;
    const bool runs_on = end_ && !new_format && std::chrono::abs(start - *end_) < std::chrono::milliseconds(2);
    if (!end_) origin_ = footage.label.start - clock_lead;
    if (end_ && !runs_on) segments_ += "#EXT-X-DISCONTINUITY\n";
    if (new_format) segments_ += formatted("#EXT-X-MAP:URI=\"{}init.mp4\"\n", folder);
    if (!runs_on) {
      segments_ += formatted("#EXT-X-PROGRAM-DATE-TIME:{}\n",
                             format_rfc3339(UtcTime(std::chrono::round<UtcTime::duration>(start))));
    }
    const std::int64_t shift = std::max<std::int64_t>((footage.label.origin - origin_).count(), 0);
    segments_ += formatted("#EXTINF:{:.3f},\n{}{}-{}-{}.m4s\n", to_seconds(end - start), folder, first, count, shift);
    target_ = std::max(target_, std::lround(rounded(to_seconds(end - start), 3)));
    tracks_ = footage.tracks;
    end_ = end;
  }

  Duration from_;
  Duration to_;
  FindPainter find_painter_;
  bool masked_ = false;
  UtcTime origin_;
  std::optional<Duration> end_;
  std::vector<Track> tracks_;
  long target_ = 1;
  std::string segments_;
};

std::string read_segment(const File& file, const Footage& footage, const SegmentName& name) {
  std::string segment;
  for (const Fragment& fragment : std::span(footage.fragments).subspan(name.first, name.count)) {
    std::string bytes = file.read(fragment.offset, fragment.bytes);
    for (std::size_t track = 0; track < footage.tracks.size(); ++track) {
      if (fragment.samples[track].empty()) continue;
      const std::int64_t shift = name.shift_ms * footage.tracks[track].ticks_per_second / 1000;
      bytes.replace(fragment.time_offsets[track], 8,
                    big_endian(fragment.samples[track].front().decode_time + shift, 8));
    }
    segment += bytes;
  }
  return segment;
}

std::unexpected<Error> unknown_footage() { return fail(Fault::not_found, "no such footage; start from clip.m3u8"); }

Result<SegmentName> segment_in(const Footage& footage, std::string_view name) {
  const auto segment = SegmentName::parse(name);
  if (!segment || segment->first + segment->count > std::ssize(footage.fragments)) return unknown_footage();
  return *segment;
}

/// `origin` is the playlist's, since 1970.
Result<FragmentedMovie::Samples> copy_sound(const File& file, const Footage& footage,
                                            std::span<const Fragment> fragments, Duration origin) {
  FragmentedMovie::Samples sound;
  std::vector<ListedSample> listed;
  for (const Fragment& fragment : fragments) {
    for (const Sample& sample : fragment.samples[sound_track]) {
      listed.push_back({footage.time_of(sound_track, sample.decode_time) - origin, sample.offset, sample.bytes});
      sound.end = footage.time_of(sound_track, sample.decode_time + sample.duration) - origin;
    }
  }
  const auto add = [&](const ListedSample& sample, std::string_view bytes) {
    sound.add(sample.time, bytes);
    return Result<>();
  };
  return read_samples(listed, reader_of(file), add).transform([&] { return std::move(sound); });
}

std::size_t pictures_in(std::span<const Fragment> fragments) {
  std::size_t count = 0;
  for (const Fragment& fragment : fragments) count += fragment.samples[video_track].size();
  return count;
}

Result<File> open_anywhere(const Catalog& catalog, const store::Recording& recording) {
  if (auto file = on_disk([&] { return catalog.layout().open(recording); })) return file;
  return catalog.find({recording.camera, {recording.start, recording.start + UtcTime::duration(1)}})
      .and_then([&](const std::vector<store::Recording>& found) -> Result<File> {
        const auto listed = std::ranges::find(found, recording);
        if (listed != found.end() && !listed->node.empty()) return on_disk([&] { return catalog.opener()(*listed); });
        return catalog.available().and_then([&] { return catalog.second_available(); }).and_then([]() -> Result<File> {
          return unknown_footage();
        });
      });
}

}  // namespace

Result<std::string> replay_playlist(const Catalog& catalog, const std::string& camera, TimeRange range,
                                    const FindPainter& find_painter) {
  PlaylistWriter writer(range, find_painter);
  return visit_footage(catalog, camera, range, std::bind_front(&PlaylistWriter::add, &writer))
      .and_then([&]() -> Result<std::string> {
        if (writer.empty()) return no_footage(camera, range);
        return writer.text();
      });
}

Result<Replay> Replay::open(const Catalog& catalog, const store::Recording& recording) {
  return open_anywhere(catalog, recording).and_then([&](File file) {
    return read_recording(file, recording).transform([&](Footage footage) {
      return Replay(std::move(file), std::move(footage));
    });
  });
}

TimeRange Replay::pictured() const { return pictured_in(footage_); }

Result<std::string> Replay::read(std::string_view name) const {
  if (name == "init.mp4") return reader_of(file_)(0, footage_.header_bytes);
  return segment_in(footage_, name).and_then([&](const SegmentName& segment) {
    return on_disk([&] { return read_segment(file_, footage_, segment); });
  });
}

Result<std::string> Replay::read_masked(std::string_view name, const media::Painter& painter, Masker& masker) const {
  const auto segment = segment_in(footage_, name);
  if (!segment && name != "init.mp4") return std::unexpected(segment.error());
  const auto list = PictureList::of(file_, footage_);
  const auto format = list.and_then([&](const PictureList& all) { return format_to_hold(all, reader_of(file_)); });
  const auto track = format.and_then(Masker::track_for);
  if (!track) return std::unexpected(track.error());
  const FragmentedMovie movie{*track, {footage_.tracks.begin() + sound_track, footage_.tracks.end()}};
  if (!segment) return movie.header();

  // It takes as many pictures as its fragments hold, but in the order shown, so that segments never overlap.
  const auto fragments = std::span(footage_.fragments).subspan(segment->first, segment->count);
  const std::vector<std::uint32_t> order = list->showing_order();
  const std::size_t first = pictures_in(std::span(footage_.fragments).first(segment->first));
  const std::size_t after = first + pictures_in(fragments);
  const PictureRun run = PictureRun::of(*list, std::span(order).subspan(first, after - first));
  const auto encoded = masker.encode({footage_.label.camera, painter, *format}, *list, run, reader_of(file_));
  if (!encoded) return std::unexpected(encoded.error());

  const Duration origin = footage_.label.origin.time_since_epoch() - std::chrono::milliseconds(segment->shift_ms);
  const Duration last_length =
      footage_.tracks[video_track].time_of(fragments.back().samples[video_track].back().duration);
  FragmentedMovie::Samples pictures{
      .end = (after < order.size() ? list->pictures[order[after]].time : run.latest + last_length) - origin};
  for (auto sample = (*encoded)->begin(); const Duration time : run.times(*list))
    pictures.add(time - origin, *sample++);
  return copy_sound(file_, footage_, fragments, origin).transform([&](const FragmentedMovie::Samples& sound) {
    return movie.fragment(segment->first + 1, pictures, sound);
  });
}

}  // namespace watchword::archive
