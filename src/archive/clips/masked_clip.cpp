#include "archive/clips/masked_clip.hpp"

#include "base/text.hpp"

namespace watchword::archive {
namespace {

/// A part ends at the first keyframe in each such stretch of the clock, so clips of any range are cut alike.
constexpr std::chrono::seconds part_interval(2);

/// Past either, a part ends within a GOP. They bound the wait for one, and its memory.
constexpr std::size_t most_part_pictures = 120;
constexpr std::uint64_t most_part_bytes = 4 << 20;

}  // namespace

Result<MaskedClip> MaskedClip::make(std::shared_ptr<const Clip> source, Clip::Listing listing, std::string camera,
                                    media::Painter painter) {
  MaskedClip clip;
  clip.source_ = std::move(source);
  clip.listing_ = std::move(listing);
  // Without an edit list to cut it, sound from before the start would put the rest late.
  std::erase_if(clip.listing_.sound, [&](const ListedSample& sample) {
    const Duration ends = sample.time + clip.listing_.sound_formats[sample.format].time_of(aac_frame_ticks);
    return sample.time < clip.listing_.start || ends > clip.listing_.end;
  });
  if (clip.listing_.end <= clip.listing_.start) return fail(Fault::not_found, "this range holds no picture");
  const auto format = format_to_hold(clip.listing_.video, clip.reader());
  const auto track = format.and_then(Masker::track_for);
  if (!track) return std::unexpected(track.error());
  clip.order_ = {std::move(camera), std::move(painter), *format};
  clip.movie_ = {*track, clip.listing_.sound.empty() ? std::vector<Track>() : clip.listing_.sound_formats};
  clip.cut_into_parts();
  if (clip.parts_.size() > FragmentedMovie::most_references) return too_much_to_mask();

  const std::vector<ListedSample>& sound = clip.listing_.sound;
  const Duration length = clip.length();
  std::vector<FragmentedMovie::Reference> references;
  for (const Part& part : clip.parts_) {
    const Duration heard = part.first_sound < sound.size() ? clip.elapsed(sound[part.first_sound].time) : length;
    references.push_back({{clip.elapsed(part.run.earliest), heard}, part.bytes});
  }
  clip.head_ = clip.movie_.header(length) + clip.movie_.index(references, length);
  clip.size_ = clip.head_.size() + clip.parts_.back().offset + clip.parts_.back().bytes;
  clip.fingerprint_ = sha256(clip.source_->fingerprint() + clip.order_.painter.name + clip.head_).substr(0, 32);
  return clip;
}

void MaskedClip::cut_into_parts() {
  const std::vector<ListedSample>& pictures = listing_.video.pictures;
  std::vector<std::uint32_t> order = listing_.video.showing_order();
  const auto time_of = [&](std::uint32_t place) { return pictures[place].time; };
  std::erase_if(order, [&](std::uint32_t place) { return time_of(place) >= listing_.end; });
  auto first = std::ranges::upper_bound(order, listing_.start, {}, time_of);
  if (first != order.begin()) --first;
  std::uint64_t bytes = 0;
  for (auto next = first; next != order.end(); bytes += pictures[*next++].bytes) {
    const Duration time = time_of(*next);
    if (next == first || time == time_of(*std::prev(next))) continue;
    const bool due = pictures[*next].keyframe && time / part_interval != time_of(*first) / part_interval;
    if (!due && std::cmp_less(next - first, most_part_pictures) && bytes < most_part_bytes) continue;
    add_part({std::exchange(first, next), next}, time, time);
    bytes = 0;
  }
  add_part({first, order.end()}, listing_.start + length(), Duration::max());
}

void MaskedClip::add_part(std::span<const std::uint32_t> pictures, Duration end, Duration sound_end) {
  Part part{.run = PictureRun::of(listing_.video, pictures), .end = end};
  if (!parts_.empty()) {
    part.offset = parts_.back().offset + parts_.back().bytes;
    part.first_sound = parts_.back().first_sound + parts_.back().sounds;
  }
  for (const ListedSample& sample : std::span(listing_.sound).subspan(part.first_sound)) {
    if (sample.time >= sound_end) break;
    ++part.sounds;
    part.bytes += sample.bytes;
  }
  part.bytes += Masker::budget(order_.format, listing_.video, part.run) +
                FragmentedMovie::overhead(part.run.times(listing_.video).size() + part.sounds);
  parts_.push_back(part);
}

Result<MaskedClip::Piece> MaskedClip::read_part(std::uint64_t offset, Masker& masker) const {
  const auto after = std::ranges::upper_bound(parts_, offset - head_.size(), {}, &Part::offset);
  const Part& part = *std::prev(after);
  // The masker may still hold pictures whose footage has been deleted.
  const auto sources = part.run.to_decode(listing_.video);
  const auto encoded = source_->check_data(sources.front().offset, sources.back().offset).and_then([&] {
    return masker.encode(order_, listing_.video, part.run, reader());
  });
  if (!encoded) return std::unexpected(encoded.error());
  FragmentedMovie::Samples pictures{.end = elapsed(part.end)};
  for (auto sample = (*encoded)->begin(); const Duration time : part.run.times(listing_.video))
    pictures.add(elapsed(time), *sample++);
  const auto heard = std::span(listing_.sound).subspan(part.first_sound, part.sounds);
  return read_fragment_sound(heard, movie_, listing_.start, reader())
      .transform([&](const FragmentedMovie::Samples& sound) {
        return Piece{head_.size() + part.offset, movie_.fragment(after - parts_.begin(), pictures, sound, part.bytes)};
      });
}

Result<FragmentedMovie::Samples> read_fragment_sound(std::span<const ListedSample> listed, const FragmentedMovie& movie,
                                                     Duration start, const ReadBytes& read) {
  if (listed.empty()) return {};
  // A fragment has one format. Where it changes, the few samples of the old one are left out.
  const ListedSample& last = listed.back();
  FragmentedMovie::Samples sound{.end = last.time - start + movie.sounds[last.format].time_of(aac_frame_ticks),
                                 .description = last.format};
  const auto add = [&](const ListedSample& sample, std::string_view bytes) {
    if (sample.format == last.format) sound.add(sample.time - start, bytes);
    return Result<>();
  };
  return read_samples(listed, read, add).transform([&] { return std::move(sound); });
}

ReadBytes MaskedClip::reader() const { return std::bind_front(&Clip::read_data, source_.get()); }

std::size_t MaskedClip::memory_bytes() const {
  return listing_.memory_bytes() + parts_.size() * sizeof(Part) + head_.size();
}

}  // namespace watchword::archive
