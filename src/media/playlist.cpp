#include "media/playlist.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/format.hpp"
#include "base/number.hpp"

namespace watchword::media {
namespace {

/// Less than the ring keeps, so that a segment can still be fetched after it has left the list.
constexpr Duration listed_span = std::chrono::seconds(8);

/// A player starts at least this far behind the end.
constexpr Duration start_margin = std::chrono::seconds(3);

/// The newest segment that can be played from and is at least `span` from the end, or else the oldest.
Segments::const_iterator entry_point(const Segments& segments, Duration span) {
  const auto found = std::ranges::find_last_if(segments, [&](const auto& segment) {
    return segment->starts_with_keyframe() && segments.back()->end - segment->start() >= span;
  });
  return found.empty() ? segments.begin() : found.begin();
}

}  // namespace

std::string write_playlist(const Segments& segments) {
  const std::ranges::subrange listed(entry_point(segments, listed_span), segments.end());
  const Segment& first = *listed.front();
  long target = 2;  // Only a pause between frames can raise it.
  for (const auto& segment : listed)
    target = std::max(target, std::lround(rounded(to_seconds(segment->duration()), 3)));

  std::string text = formatted(
      "#EXTM3U\n#EXT-X-VERSION:6\n#EXT-X-TARGETDURATION:{}\n#EXT-X-MEDIA-SEQUENCE:{}\n"
      "#EXT-X-DISCONTINUITY-SEQUENCE:{}\n",
      target, first.number, first.run);
  if (!std::ranges::all_of(listed, &Segment::starts_with_keyframe)) {
    // Left to itself, a player might start between keyframes and show nothing until the next.
    const Duration offset = (*entry_point(segments, start_margin))->start() - first.start();
    text += formatted("#EXT-X-START:TIME-OFFSET={:.3f}\n", std::ceil(to_seconds(offset) * 100) / 100);
  }
  std::int64_t run = -1;
  for (const auto& segment : listed) {
    if (std::exchange(run, segment->run) != segment->run) {
      if (segment->run != first.run) text += "#EXT-X-DISCONTINUITY\n";
      text += formatted("#EXT-X-MAP:URI=\"init-{}.mp4\"\n", run);
    }
    text += formatted("#EXT-X-PROGRAM-DATE-TIME:{}\n#EXTINF:{:.3f},\n{}.m4s\n", format_rfc3339(segment->utc),
                      to_seconds(segment->duration()), segment->number);
  }
  return text;
}

}  // namespace watchword::media
