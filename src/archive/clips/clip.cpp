#include "archive/clips/clip.hpp"

#include <algorithm>

#include "archive/clips/excerpt.hpp"
#include "archive/format/boxes.hpp"
#include "archive/format/sample_table.hpp"
#include "base/text.hpp"
#include "media/still.hpp"

namespace watchword::archive {
namespace {

using namespace std::literals;

/// An AAC frame needs the one before it.
constexpr Duration sound_run_up = 150ms;

constexpr std::size_t most_table_bytes = std::size_t{96} << 20;

/// One AAC frame of silence: a channel or a pair with no bands in use. Empty for more channels.
std::string_view silent_frame(const Track& track) {
  constexpr std::size_t channels_in_description = 24;
  const auto channels = Fields(std::string_view(track.description).substr(channels_in_description)).number(2);
  return channels == 1 ? "\x01\x18\x20\x07"sv : channels == 2 ? "\x21\x10\x04\x60\x8c\x1c"sv : ""sv;
}

std::system_error has_shrunk() { return {std::make_error_code(std::errc::io_error), "a recording has shrunk"}; }

}  // namespace

class Clip::Maker {
 public:
  Maker(Catalog::Opener open, TimeRange range, Listing* listing)
      : clip_(std::move(open)),
        listing_(listing),
        from_(range.from.time_since_epoch()),
        to_(range.to.time_since_epoch()) {}

  Result<> add(const store::Recording& recording, const Footage& footage) {
    const Duration begins = footage.label.start.time_since_epoch();
    if (begins < to_) {
      const Track& track = footage.tracks[video_track];
      if (!first_) first_ = track;
      if (track.codec() != first_->codec() || track.matrix != first_->matrix) {
        return fail(Fault::conflict,
                    "the camera's {} changed at {}, and one MP4 holds one; end or start the clip there",
                    track.codec() != first_->codec() ? "codec" : "rotation", format_rfc3339(footage.label.start));
      }
      if (!video_.empty()) bridge(begins);
    }
    clip_.recordings_.emplace_back(recording).bytes = footage.bytes;
    if (auto listed = list_formats(recording, footage); !listed) return listed;
    const Duration entry =
        video_.empty() ? footage.time_of(video_track, entry_point(footage, from_).decode_time) : Duration::min();
    for (const Fragment& fragment : footage.fragments) {
      for (const Sample& sample : fragment.samples[video_track]) add_picture(footage, sample, entry);
      for (const Sample& sample : fragment.samples[sound_track]) add_sound(footage, sample);
    }
    if (video_.table_bytes() + sound_.table_bytes() > most_table_bytes) return too_much_footage();
    if (listing_ != nullptr && listing_->memory_bytes() > most_table_bytes) return too_much_to_mask();
    return {};
  }

  std::optional<Clip> finish() && {
    if (video_.empty() || video_.shown_end() <= clip_.start_) return std::nullopt;
    clip_.length_ = video_.shown_end() - clip_.start_;
    if (listing_ != nullptr) listing_->start = clip_.start_;
    clip_.head_ = movie_head(video_, sound_, clip_.start_, clip_.data_bytes_);
    clip_.fingerprint_ = sha256(clip_.head_).substr(0, 32);
    return std::move(clip_);
  }

 private:
  /// The pictures' format is read from the file's header, since that also holds their rotation.
  Result<> list_formats(const store::Recording& recording, const Footage& footage) {
    if (listing_ == nullptr) return {};
    auto& sounds = listing_->sound_formats;
    if (footage.tracks.size() > sound_track && !std::ranges::contains(sounds, footage.tracks[sound_track]))
      sounds.push_back(footage.tracks[sound_track]);
    const auto header = on_disk([&] { return clip_.open_(recording).read(0, footage.header_bytes); });
    if (header && *header == header_) return {};
    return header.and_then(media::stored_format).transform([&](const auto& format) {
      header_ = *header;
      listing_->video.formats.push_back(format);
    });
  }

  /// Makes the next file follow the last, though the clock was set back or the gap is long.
  void bridge(Duration begins) {
    const Duration gap = begins - skipped_ - video_.end();
    if (std::chrono::abs(gap) <= 2ms) return;
    decodable_ = false;
    skipped_ += gap - std::clamp(gap, Duration::zero(), longest_gap);
    clip_.skips_.push_back({begins, skipped_});
  }

  void add_picture(const Footage& footage, const Sample& sample, Duration entry) {
    const Track& track = footage.tracks[video_track];
    const Duration time = footage.time_of(video_track, sample.decode_time);
    if (time < entry || time >= to_ || footage.label.start.time_since_epoch() >= to_) return;
    decodable_ = decodable_ || sample.keyframe;
    if (!decodable_) return;
    const Duration shown = time + track.time_of(std::max(sample.delay, 0));
    if (video_.empty()) clip_.start_ = std::max(from_, shown);
    const UtcTime moment(std::chrono::floor<UtcTime::duration>(shown));
    clip_.pictured_ = {std::min(clip_.pictured_.from, moment), std::max(clip_.pictured_.to, moment + 1ms)};
    const std::uint64_t offset = place(sample.bytes, sample.offset);
    video_.add(track, sample, time - skipped_, offset);
    if (listing_ == nullptr) return;
    const auto format = static_cast<std::uint16_t>(listing_->video.formats.size() - 1);
    listing_->video.pictures.push_back({shown - skipped_, offset, sample.bytes, format, sample.keyframe});
  }

  void add_sound(const Footage& footage, const Sample& sample) {
    const Track& track = footage.tracks[sound_track];
    const Duration recorded = footage.time_of(sound_track, sample.decode_time);
    const Duration time = recorded - skipped_;
    if (video_.empty() || time < clip_.start_ - sound_run_up || recorded >= to_) return;
    // The sample before a pause has the pause in its duration.
    Sample frame = sample;
    frame.duration = std::min<std::uint32_t>(sample.duration, aac_frame_ticks);
    if (!sound_.empty()) fill_with_silence(track, time);
    add_sound_frame(track, frame, time, place(sample.bytes, sample.offset));
  }

  void add_sound_frame(const Track& track, const Sample& frame, Duration time, std::uint64_t offset) {
    sound_.add(track, frame, time, offset);
    if (listing_ == nullptr) return;
    const auto& formats = listing_->sound_formats;
    const auto format = static_cast<std::uint16_t>(std::ranges::find(formats, track) - formats.begin());
    listing_->sound.push_back({time, offset, frame.bytes, format});
  }

  /// Browsers play sound without regard to its times, so a gap in it would put it ahead of the pictures.
  void fill_with_silence(const Track& track, Duration until) {
    const std::string_view silence = silent_frame(track);
    const Sample frame{.bytes = static_cast<std::uint32_t>(silence.size()), .duration = aac_frame_ticks};
    const Duration from = sound_.end();
    if (silence.empty() || until - from < 2 * track.time_of(frame.duration)) return;
    for (std::int64_t ticks = 0;
         from + track.time_of(ticks + frame.duration) <= until && sound_.table_bytes() <= most_table_bytes;
         ticks += frame.duration) {
      add_sound_frame(track, frame, from + track.time_of(ticks), place(frame.bytes, 0, silence));
    }
  }

  /// Appends bytes to the data, and gives where they begin.
  std::uint64_t place(std::uint64_t bytes, std::uint64_t file_offset, std::string_view repeated = {}) {
    const Extent added{clip_.data_bytes_, bytes, clip_.recordings_.size() - 1, file_offset, repeated};
    Extent* last = clip_.extents_.empty() ? nullptr : &clip_.extents_.back();
    if (last != nullptr && last->recording == added.recording && last->repeated == repeated &&
        (!repeated.empty() || last->file_offset + last->bytes == file_offset)) {
      last->bytes += bytes;
    } else {
      clip_.extents_.push_back(added);
    }
    clip_.data_bytes_ += bytes;
    return added.start;
  }

  Clip clip_;
  Listing* listing_;
  std::string header_;  ///< Of the last file that was listed.
  Duration from_;
  Duration to_;
  SampleTable video_{SampleTable::Kind::video};
  SampleTable sound_{SampleTable::Kind::sound};
  std::optional<Track> first_;  ///< The video track of the first file.
  Duration skipped_{};
  bool decodable_ = false;
};

Result<Clip> Clip::make(const Catalog& catalog, const std::string& camera, TimeRange range, Listing* listing) {
  Maker maker(catalog.opener(), range, listing);
  // The range's last sound may lie in the file after it.
  return visit_footage(catalog, camera, {range.from, range.to + 1s}, std::bind_front(&Maker::add, &maker))
      .and_then([&]() -> Result<Clip> {
        auto clip = std::move(maker).finish();
        if (!clip) return no_footage(camera, range);
        return std::move(*clip);
      });
}

Result<std::string> Clip::read(std::uint64_t offset, std::uint64_t count) const {
  count = std::min(count, size() - std::min(offset, size()));
  std::string bytes = offset < head_.size() ? head_.substr(offset, count) : "";
  return on_disk([&] {
    std::optional<File> file;
    std::size_t opened = 0;
    while (bytes.size() < count) {
      const std::uint64_t at = offset + bytes.size() - head_.size();
      const Extent& extent = *std::prev(std::ranges::upper_bound(extents_, at, {}, &Extent::start));
      const std::uint64_t into = at - extent.start;
      const std::uint64_t wanted = std::min(count - bytes.size(), extent.bytes - into);
      if (!extent.repeated.empty()) {
        for (std::uint64_t index = into; index < into + wanted; ++index)
          bytes += extent.repeated[index % extent.repeated.size()];
        continue;
      }
      if (std::exchange(opened, extent.recording) != extent.recording || !file)
        file.emplace(open_(recordings_[opened]));
      const std::string read = file->read(extent.file_offset + into, wanted);
      // One that was cut has its new index where the footage was.
      if (read.size() != wanted || file->size() < recordings_[opened].bytes) throw has_shrunk();
      bytes += read;
    }
    return std::move(bytes);
  });
}

Result<> Clip::check_data(std::uint64_t first, std::uint64_t last) const {
  const auto recording_at = [&](std::uint64_t offset) {
    return std::prev(std::ranges::upper_bound(extents_, offset, {}, &Extent::start))->recording;
  };
  return on_disk([&] {
    for (std::size_t index = recording_at(first); index <= recording_at(last); ++index) {
      if (open_(recordings_[index]).size() < recordings_[index].bytes) throw has_shrunk();
    }
  });
}

UtcTime Clip::moment_of(Duration listed) const {
  const auto next =
      std::ranges::upper_bound(skips_, listed, {}, [](const Skip& skip) { return skip.time - skip.total; });
  const Duration skipped = next == skips_.begin() ? Duration() : std::prev(next)->total;
  return UtcTime(std::chrono::floor<UtcTime::duration>(listed + skipped));
}

Duration Clip::offset_of(UtcTime time) const {
  const Duration since = time.time_since_epoch();
  const auto next = std::ranges::upper_bound(skips_, since, {}, &Skip::time);
  const Duration offset = since - (next == skips_.begin() ? Duration() : std::prev(next)->total) - start_;
  return next == skips_.end() ? offset : std::min(offset, next->time - next->total - start_);
}

std::unexpected<Error> too_much_to_mask() {
  return std::unexpected(
      Error{Fault::invalid, "this range holds too much footage to mask in one clip; ask for it in parts", "to"});
}

}  // namespace watchword::archive
