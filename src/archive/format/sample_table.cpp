#include "archive/format/sample_table.hpp"

#include <algorithm>

#include "archive/format/boxes.hpp"
#include "archive/format/movie_boxes.hpp"

namespace watchword::archive {

void SampleTable::add(const Track& track, const Sample& sample, Duration time, std::uint64_t offset) {
  if (empty()) {
    first_ = track;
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

std::int64_t SampleTable::ticks_in(Duration length) const { return ticks_of(length, first_.ticks_per_second); }

void SampleTable::extend(std::vector<Run>& runs, std::uint32_t value) {
  if (runs.empty() || runs.back().value != value) runs.push_back({0, value});
  ++runs.back().count;
}

std::string SampleTable::trak(Duration start, std::uint64_t data_offset) const {
  return track_box({kind_ == Kind::video, first_, descriptions_, shown_end() - start, last_tick_ + last_duration_,
                    box("edts", edits(start)), tables(data_offset)});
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
    return table_box(type, runs.size(), entries);
  };
  std::vector<Run> durations = durations_;
  extend(durations, last_duration_);
  std::string all = run_table("stts", durations);
  if (delays_.size() > 1 || delays_.front().value != 0) all += run_table("ctts", delays_);
  if (kind_ == Kind::video) all += table_box("stss", keyframes_.size() / 4, keyframes_);

  std::string contents;
  std::string offsets;
  for (std::size_t index = 0; index < chunks_.size(); ++index) {
    contents += words({index + 1, chunks_[index].samples, chunks_[index].description});
    offsets += big_endian(data_offset + chunks_[index].offset, 8);
  }
  return all + table_box("stsc", chunks_.size(), contents) + box("stsz", words({0, 0, count_}) + sizes_) +
         table_box("co64", chunks_.size(), offsets);
}

std::string movie_head(const SampleTable& video, const SampleTable& sound, Duration start, std::uint64_t data_bytes) {
  constexpr std::uint64_t long_head_bytes = 16;
  const Duration end = sound.empty() ? video.shown_end() : std::max(video.shown_end(), sound.shown_end());
  const std::string header = movie_header(end - start);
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
