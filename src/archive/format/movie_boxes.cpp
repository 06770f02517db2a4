#include "archive/format/movie_boxes.hpp"

#include "archive/format/boxes.hpp"

namespace watchword::archive {
namespace {

constexpr std::uint64_t movie_ticks_per_second = 1000;
constexpr std::uint64_t sync_sample = 0x02000000;
constexpr std::uint64_t dependent_sample = 0x01010000;

std::string zeros(std::size_t count) { return std::string(count, '\0'); }

std::string upright_matrix() { return words({fixed_one, 0, 0, 0, fixed_one, 0, 0, 0, 1 << 30}); }

std::string empty_track(bool video, std::span<const Track> formats) {
  std::vector<std::string> descriptions;
  for (const Track& format : formats) descriptions.push_back(format.description);
  return track_box({.video = video,
                    .first = formats.front(),
                    .descriptions = descriptions,
                    .tables = table_box("stts", 0, "") + table_box("stsc", 0, "") + box("stsz", zeros(12)) +
                              table_box("stco", 0, "")});
}

std::string track_fragment(std::size_t track, std::int64_t rate, const FragmentedMovie::Samples& samples,
                           std::uint64_t data_offset) {
  if (samples.times.empty()) return {};
  constexpr std::uint64_t from_moof_with_description_and_flags = 0x20022;
  constexpr std::uint64_t with_offset_first_flags_durations_and_sizes = 0x305;
  const std::int64_t first_tick = std::max<std::int64_t>(ticks_of(samples.times.front(), rate), 0);
  std::string run =
      words({with_offset_first_flags_durations_and_sizes, samples.times.size(), data_offset, sync_sample});
  std::int64_t tick = first_tick;
  for (std::size_t index = 0; index < samples.times.size(); ++index) {
    const Duration end = index + 1 < samples.times.size() ? samples.times[index + 1] : samples.end;
    const std::int64_t duration = std::max<std::int64_t>(ticks_of(end, rate) - tick, 1);
    run += big_endian(duration, 4) + big_endian(samples.sizes[index], 4);
    tick += duration;
  }
  return box("traf", box("tfhd", words({from_moof_with_description_and_flags, track + 1, samples.description + 1,
                                        track == video_track ? dependent_sample : sync_sample})) +
                         box("tfdt", words({version_one}) + big_endian(first_tick, 8)) + box("trun", run));
}

/// `skipped` bytes lie between it and the first fragment.
std::string track_index(std::size_t track, std::uint32_t rate, std::span<const FragmentedMovie::Reference> fragments,
                        Duration end, std::uint64_t skipped) {
  constexpr std::uint64_t starts_with_keyframe = 0x90000000;
  std::int64_t tick = ticks_of(fragments.front().starts[track], rate);
  std::string body =
      words({version_one, track + 1, rate}) + big_endian(tick, 8) + big_endian(skipped, 8) + words({fragments.size()});
  for (std::size_t index = 0; index < fragments.size(); ++index) {
    const Duration next = index + 1 < fragments.size() ? fragments[index + 1].starts[track] : end;
    const auto duration = static_cast<std::uint64_t>(std::max<std::int64_t>(ticks_of(next, rate) - tick, 0));
    body += words({fragments[index].bytes, duration, starts_with_keyframe});
    tick += duration;
  }
  return box("sidx", body);
}

}  // namespace

std::string table_box(std::string_view type, std::size_t count, std::string_view entries) {
  return box(type, words({0, count}).append(entries));
}

std::string movie_ticks(Duration length) {
  return big_endian(std::max<std::int64_t>(std::chrono::ceil<std::chrono::milliseconds>(length).count(), 0), 8);
}

std::string movie_header(Duration length) {
  constexpr std::uint64_t next_track = 3;
  return box("mvhd", words({version_one, 0, 0, 0, 0, movie_ticks_per_second}) + movie_ticks(length) +
                         words({fixed_one, 1 << 24, 0, 0}) + upright_matrix() + zeros(24) + words({next_track}));
}

std::string track_box(const TrackParts& parts) {
  constexpr std::uint64_t enabled = 3;
  constexpr std::uint64_t unknown_language = 0x55c4;
  const bool video = parts.video;

  const std::string header =
      box("tkhd", words({version_one | enabled, 0, 0, 0, 0, video ? 1U : 2U, 0}) + movie_ticks(parts.length) +
                      words({0, 0, 0, video ? 0 : 1U << 24}) + parts.first.matrix + parts.first.size);
  const std::string clock = box("mdhd", words({version_one, 0, 0, 0, 0}) + big_endian(parts.first.ticks_per_second, 4) +
                                            big_endian(parts.ticks, 8) + words({unknown_language << 16}));
  const std::string handler = box("hdlr", zeros(8) + (video ? "vide" : "soun") + zeros(13));
  const std::string kind = video ? box("vmhd", words({1, 0, 0})) : box("smhd", zeros(8));
  const std::string in_this_file = box("dinf", table_box("dref", 1, box("url ", words({1}))));
  std::string descriptions;
  for (const std::string& description : parts.descriptions) descriptions += description;
  const std::string tables = box("stbl", table_box("stsd", parts.descriptions.size(), descriptions) + parts.tables);
  return box("trak", header + parts.edits + box("mdia", clock + handler + box("minf", kind + in_this_file + tables)));
}

std::int64_t ticks_of(Duration length, std::int64_t ticks_per_second) {
  constexpr __int128 most = __int128{1} << 41;
  return std::clamp((__int128{length.count()} * ticks_per_second + 500'000) / 1'000'000, -most, most);
}

void FragmentedMovie::Samples::add(Duration time, std::string_view sample) {
  times.push_back(time);
  sizes.push_back(sample.size());
  bytes += sample;
}

std::string FragmentedMovie::header(std::optional<Duration> length) const {
  std::string tracks = empty_track(true, {&video, 1});
  std::string extension = length ? box("mehd", words({version_one}) + movie_ticks(*length)) : "";
  extension += box("trex", words({0, 1, 1, 0, 0, 0}));
  if (!sounds.empty()) {
    tracks += empty_track(false, sounds);
    extension += box("trex", words({0, 2, 1, 0, 0, 0}));
  }
  return box("ftyp", "iso5" + words({0x200}) + "iso5iso6mp41") +
         box("moov", movie_header({}) + tracks + box("mvex", extension));
}

std::string FragmentedMovie::index(std::span<const Reference> fragments, Duration end) const {
  const std::string of_sound =
      sounds.empty() ? "" : track_index(sound_track, sounds.front().ticks_per_second, fragments, end, 0);
  return track_index(video_track, video.ticks_per_second, fragments, end, of_sound.size()) + of_sound;
}

std::string FragmentedMovie::fragment(std::uint32_t number, const Samples& pictures, const Samples& sound,
                                      std::uint64_t least_bytes) const {
  const std::int64_t sound_rate = sounds.empty() ? 1 : sounds.front().ticks_per_second;
  const auto moof = [&](std::uint64_t data_offset) {
    return box("moof", box("mfhd", words({0, number})) +
                           track_fragment(video_track, video.ticks_per_second, pictures, data_offset) +
                           track_fragment(sound_track, sound_rate, sound, data_offset + pictures.bytes.size()));
  };
  // Its length does not depend on the offsets in it.
  const std::uint64_t head_bytes = moof(0).size() + box_head_bytes;
  std::string data = pictures.bytes + sound.bytes;
  if (head_bytes + data.size() < least_bytes) data.resize(least_bytes - head_bytes);
  return moof(head_bytes) + box("mdat", data);
}

}  // namespace watchword::archive
