#include "archive/format/fragments.hpp"

#include "archive/format/boxes.hpp"

namespace watchword::archive {
namespace {

constexpr std::uint32_t not_a_keyframe = 0x10000;

/// Far past a real recording's, and small enough that no sum or product overflows.
constexpr std::uint64_t latest_tick = std::uint64_t{1} << 40;
constexpr std::uint32_t most_samples = 1 << 16;

/// Fields that are present only if their bit is set in the box's flags.
class FlaggedFields : public Fields {
 public:
  explicit FlaggedFields(std::string_view body) : Fields(body), flags_(word()) {}

  std::uint32_t word_if(std::uint32_t bit, std::uint32_t absent = 0) { return (flags_ & bit) != 0 ? word() : absent; }

 private:
  std::uint32_t flags_;
};

void read_track_fragment(std::string_view traf, std::string_view moof, Fragment& fragment) {
  FlaggedFields defaults(body_at(traf, {"tfhd"}));
  const std::size_t track = defaults.word() - 1;
  defaults.word_if(0x2);
  const std::uint32_t usual_duration = defaults.word_if(0x8);
  const std::uint32_t usual_bytes = defaults.word_if(0x10);
  const std::uint32_t usual_flags = defaults.word_if(0x20);

  Fields clock(body_at(traf, {"tfdt"}));
  if (track >= fragment.samples.size() || clock.word() >> 24 != 1) throw Malformed();
  fragment.time_offsets[track] = box_head_bytes + (clock.rest().data() - moof.data());
  std::uint64_t time = clock.number(8);

  for (const std::string_view body : bodies_of(traf, "trun")) {
    FlaggedFields run(body);
    const std::uint32_t count = run.word();
    if (count + fragment.samples[track].size() > most_samples || time > latest_tick) throw Malformed();
    std::uint64_t offset = fragment.offset + run.word_if(0x1);
    const std::uint32_t first_flags = run.word_if(0x4, usual_flags);
    for (std::uint32_t index = 0; index < count; ++index) {
      Sample& sample = fragment.samples[track].emplace_back(offset, time);
      sample.duration = run.word_if(0x100, usual_duration);
      sample.bytes = run.word_if(0x200, usual_bytes);
      sample.keyframe = (run.word_if(0x400, index == 0 ? first_flags : usual_flags) & not_a_keyframe) == 0;
      sample.delay = static_cast<std::int32_t>(run.word_if(0x800));
      offset += sample.bytes;
      time += sample.duration;
      fragment.bytes += sample.bytes;
      if (time > latest_tick) throw Malformed();
    }
  }
}

}  // namespace

std::vector<Track> read_tracks(std::string_view moov) {
  std::vector<Track> tracks;
  for (const std::string_view trak : bodies_of(moov, "trak")) {
    Fields media(body_at(trak, {"mdia", "mdhd"}));
    media.bytes(media.word() >> 24 == 1 ? 16 : 8);
    Fields descriptions(body_at(trak, {"mdia", "minf", "stbl", "stsd"}));
    descriptions.bytes(8);
    Fields header(body_at(trak, {"tkhd"}));
    header.bytes(header.word() >> 24 == 1 ? 48 : 36);
    tracks.push_back(
        {media.word(), std::string(descriptions.rest()), std::string(header.bytes(36)), std::string(header.bytes(8))});
    if (tracks.back().ticks_per_second < 1000 || tracks.back().description.size() < 36) throw Malformed();
  }
  if (tracks.empty() || tracks.size() > 2) throw Malformed();
  return tracks;
}

Fragment read_fragment(std::string_view moof, std::uint64_t offset) {
  Fragment fragment{.offset = offset, .bytes = moof.size() + 2 * box_head_bytes};
  for (const std::string_view traf : bodies_of(moof, "traf")) read_track_fragment(traf, moof, fragment);
  if (fragment.samples[video_track].empty()) throw Malformed();
  return fragment;
}

}  // namespace watchword::archive
