#include "archive/format/packer.hpp"

namespace watchword::archive {
namespace {

using namespace std::chrono_literals;

/// A stream that has no keyframe for this long is cut between two.
constexpr Duration longest_file = store::Recording::longest / 2;

/// Sound that comes after its pictures have gone into one file goes into the next, if it is no later than this.
constexpr Duration latest_sound = 3s;

}  // namespace

Result<Piece> Packer::pack(const Cut& cut, UtcTime utc, FileLimits limits) {
  const MediaTime start = cut.video.front().decode_time;
  const bool clock_was_set = std::chrono::abs(utc - utc_of(start)) > 500ms;
  take_sound(cut);

  Piece piece{.begins_file = file_is_over(cut, clock_was_set, limits)};
  if (piece.begins_file) {
    if (clock_was_set) utc_offset_ = utc.time_since_epoch() - start.time_since_epoch();
    auto header = begin_file(cut);
    if (!header) return std::unexpected(header.error());
    piece.bytes = std::move(*header);
  }

  // Sound of a new format waits for the next file.
  std::vector<media::SoundPacket> sound;
  std::erase_if(sound_, [&](const media::SoundPacket& packet) {
    if (packet.format != tracks_.sound) return packet.time < start - latest_sound;
    if (packet.time >= sound_end_) sound.push_back(packet);
    sound_end_ = std::max(sound_end_, packet.time + 500us);
    return true;
  });
  auto fragment = media::mux_fragment(tracks_, cut.video, sound, origin_, cut.end, ++fragments_);
  if (!fragment) {
    abandon_file();
    return std::unexpected(fragment.error());
  }
  piece.bytes += sealed(std::move(*fragment));
  recording_.end = utc_of(cut.end);
  recording_.bytes += piece.bytes.size();
  piece.recording = recording_;
  return piece;
}

void Packer::take_sound(const Cut& cut) {
  if (!cut.continues) {
    converter_.reset();
    sound_.clear();
    sound_problem_.clear();
  }
  for (const media::SoundPacket& packet : cut.sound) {
    if (packet.format->fits_mp4) {
      sound_.push_back(packet);
      continue;
    }
    if (!converter_) converter_.emplace();
    if (const auto converted = converter_->convert(packet, sound_); !converted)
      sound_problem_ = converted.error().message;
  }
  if (cut.last && converter_) converter_->finish(sound_);
}

bool Packer::file_is_over(const Cut& cut, bool clock_was_set, FileLimits limits) const {
  const media::Packet& first = cut.video.front();
  const Duration length = first.decode_time - origin_;
  if (!tracks_.video || !cut.continues || first.format != camera_format_ || length > longest_file) return true;
  const bool new_sound = !sound_.empty() && sound_.back().format != tracks_.sound;
  return first.keyframe && (length >= limits.length || recording_.bytes >= limits.bytes || clock_was_set || new_sound);
}

Result<std::string> Packer::begin_file(const Cut& cut) {
  const media::Packet& first = cut.video.front();
  const bool runs_on = cut.continues && tracks_.video;
  std::erase_if(sound_,
                [&](const media::SoundPacket& packet) { return packet.time < first.decode_time - latest_sound; });
  const bool sound_is_late = runs_on && sound_end_ > first.decode_time - latest_sound;
  const auto sound = !sound_.empty() ? sound_.back().format : sound_is_late ? tracks_.sound : nullptr;
  abandon_file();
  if (!first.keyframe && !runs_on) return fail(Fault::cancelled, "");

  MediaTime earliest = first.decode_time;
  if (runs_on && sound) earliest = std::min(earliest, sound_.empty() ? sound_end_ : sound_.front().time);
  const Label label{recording_.camera, utc_of(first.decode_time), utc_of(earliest)};
  return media::sized_format(first).and_then([&](const auto& video) {
    return media::mux_header({video, sound}).transform([&](std::string header) {
      tracks_ = {video, sound};
      camera_format_ = first.format;
      recording_ = {label.camera, label.start};
      sound_end_ = origin_ = MediaTime(label.origin.time_since_epoch() - utc_offset_);
      fragments_ = 0;
      return labelled(std::move(header), label);
    });
  });
}

UtcTime Packer::utc_of(MediaTime time) const {
  return UtcTime(std::chrono::floor<UtcTime::duration>(time.time_since_epoch() + utc_offset_));
}

}  // namespace watchword::archive
