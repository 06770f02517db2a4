#include "archive/sample_table.hpp"

#include <algorithm>

#include "archive/boxes.hpp"

namespace watchword::archive {
namespace {

constexpr std::uint64_t version_one = 1 << 24;
constexpr std::uint64_t fixed_one = 1 << 16;
constexpr std::uint64_t movie_ticks_per_second = 1000;

std::string movie_ticks(Duration length) {
  return big_endian(std::max<std::int64_t>(std::chrono::ceil<std::chrono::milliseconds>(length).count(), 0), 8);
}

std::string zeros(std::size_t count) { return std::string(count, '\0'); }

std::string upright_matrix() { return words({fixed_one, 0, 0, 0, fixed_one, 0, 0, 0, 1 << 30}); }

std::string table(std::string_view type, std::size_t count, std::string_view entries) {
  return box(type, words({0, count}).append(entries));
}

}  // namespace

void SampleTable::add(const Track& track, const Sample& sample, Duration time, std::uint64_t offset) {
  if (empty()) {
    ticks_per_second_ = track.ticks_per_second;
    origin_ = time;
  } else {
    const std::int64_t tick = std::max(ticks_in(time - origin_), last_tick_ + 1);
    extend(durations_, tick - std::exchange(last_tick_, tick));
  }
  last_duration_ = std::max<std::int64_t>(ticks_in(track.time_of(sample.duration)), 1);
  const std::int64_t delay = ticks_in(track.time_of(std::max(sample.delay, 0)));
  extend(delays_, delay);
  shown_end_ = std::max(shown_end_, last_tick_ + delay + last_duration_);

  auto description = std::ranges::find(descriptions_, track.description);
  if (description == descriptions_.end()) description = descriptions_.insert(description, track.description);
  const std::uint32_t number = description - descriptions_.begin() + 1;
  if (empty() || offset != data_end_ || number != chunks_.back().description) chunks_.push_back({offset, 0, number});
  ++chunks_.back().samples;
  data_end_ = offset + sample.bytes;

  ++count_;
  sizes_ += big_endian(sample.bytes, 4);
  if (sample.keyframe && kind_ == Kind::video) keyframes_ += big_endian(count_, 4);
}

/// A damaged file's times can lie centuries apart, so the result is capped where `time_of` cannot overflow.
std::int64_t SampleTable::ticks_in(Duration length) const {
  constexpr __int128 most = __int128{1} << 41;
  return std::clamp((__int128{length.count()} * ticks_per_second_ + 500'000) / 1'000'000, -most, most);
}

void SampleTable::extend(std::vector<Run>& runs, std::uint32_t value) {
  if (runs.empty() || runs.back().value != value) runs.push_back({0, value});
  ++runs.back().count;
}

std::string SampleTable::trak(Duration start, std::uint64_t data_offset) const {
  constexpr std::uint64_t enabled = 3;
  constexpr std::uint64_t unknown_language = 0x55c4;
  constexpr std::size_t size_in_description = 32;
  const bool video = kind_ == Kind::video;
  Fields size(std::string_view(descriptions_.front()).substr(size_in_description));
  const std::uint64_t width = video ? size.number(2) : 0;
  const std::uint64_t height = video ? size.number(2) : 0;

  const std::string header = box("tkhd", words({version_one | enabled, 0, 0, 0, 0, video ? 1U : 2U, 0}) +
                                             movie_ticks(shown_end() - start) + words({0, 0, 0, video ? 0 : 1U << 24}) +
                                             upright_matrix() + words({width * fixed_one, height * fixed_one}));
  const std::string clock =
      box("mdhd", words({version_one, 0, 0, 0, 0}) + big_endian(ticks_per_second_, 4) +
                      big_endian(last_tick_ + last_duration_, 8) + words({unknown_language << 16}));
  const std::string handler = box("hdlr", zeros(8) + (video ? "vide" : "soun") + zeros(13));
  const std::string kind = video ? box("vmhd", words({1, 0, 0})) : box("smhd", zeros(8));
  const std::string in_this_file = box("dinf", table("dref", 1, box("url ", words({1}))));
  return box("trak",
             header + box("edts", edits(start)) +
                 box("mdia", clock + handler + box("minf", kind + in_this_file + box("stbl", tables(data_offset)))));
}

std::string SampleTable::edits(Duration start) const {
  constexpr std::uint64_t nothing = ~std::uint64_t{0};
  const auto edit = [](Duration length, std::uint64_t first_tick) {
    return movie_ticks(length) + big_endian(first_tick, 8) + words({fixed_one});
  };
  if (origin_ <= start)
    return box("elst", words({version_one, 1}) + edit(shown_end() - start, ticks_in(start - origin_)));
  return box("elst", words({version_one, 2}) + edit(origin_ - start, nothing) + edit(shown_end() - origin_, 0));
}

std::string SampleTable::tables(std::uint64_t data_offset) const {
  const auto run_table = [](std::string_view type, const std::vector<Run>& runs) {
    std::string entries;
    for (const Run& run : runs) entries += words({run.count, run.value});
    return table(type, runs.size(), entries);
  };
  std::string descriptions;
  for (const std::string& description : descriptions_) descriptions += description;
  std::vector<Run> durations = durations_;
  extend(durations, last_duration_);
  std::string all = table("stsd", descriptions_.size(), descriptions) + run_table("stts", durations);
  if (delays_.size() > 1 || delays_.front().value != 0) all += run_table("ctts", delays_);
  if (kind_ == Kind::video) all += table("stss", keyframes_.size() / 4, keyframes_);

  std::string contents;
  std::string offsets;
  for (std::size_t index = 0; index < chunks_.size(); ++index) {
    contents += words({index + 1, chunks_[index].samples, chunks_[index].description});
    offsets += big_endian(data_offset + chunks_[index].offset, 8);
  }
  return all + table("stsc", chunks_.size(), contents) + box("stsz", words({0, 0, count_}) + sizes_) +
         table("co64", chunks_.size(), offsets);
}

std::string movie_head(const SampleTable& video, const SampleTable& sound, Duration start, std::uint64_t data_bytes) {
  constexpr std::uint64_t long_head_bytes = 16;
  constexpr std::uint64_t next_track = 3;
  const Duration end = sound.empty() ? video.shown_end() : std::max(video.shown_end(), sound.shown_end());
  const std::string header =
      box("mvhd", words({version_one, 0, 0, 0, 0, movie_ticks_per_second}) + movie_ticks(end - start) +
                      words({fixed_one, 1 << 24, 0, 0}) + upright_matrix() + zeros(24) + words({next_track}));
  const auto head = [&](std::uint64_t data_offset) {
    return box("ftyp", "isom" + words({0x200}) + "isomiso2mp41") +
           box("moov",
               header + video.trak(start, data_offset) + (sound.empty() ? "" : sound.trak(start, data_offset))) +
           words({1}) + "mdat" + big_endian(long_head_bytes + data_bytes, 8);
  };
  // Its length does not depend on the offsets in it.
  return head(head(0).size());
}

}  // namespace watchword::archive
