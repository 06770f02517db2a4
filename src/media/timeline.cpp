#include "media/timeline.hpp"

#include <algorithm>

namespace watchword::media {
namespace {

using namespace std::chrono_literals;

constexpr Duration least_step = 1ms;
constexpr Duration longest_file_step = 5s;

/// Reordered frames step back by less than this, and frames that come in a burst run ahead by less than that.
constexpr Duration longest_step_back = 1s;
constexpr Duration longest_lead = 2s;

/// Drift between the two clocks is worked off over about this long: slowly enough to smooth out the network's jitter.
constexpr Duration drift_period = 10s;

constexpr std::size_t deepest_reordering = 4;

}  // namespace

Duration FileClock::advance(std::optional<Duration> timestamp) {
  if (timestamp && last_timestamp_) {
    const Duration step = *timestamp - *last_timestamp_;
    if (step > 0s && (!may_jump_ || step < longest_file_step)) step_ = step;
  }
  last_timestamp_ = timestamp;
  elapsed_ = elapsed_ ? *elapsed_ + step_ : 0s;
  return *elapsed_;
}

Timeline::Times Timeline::place(std::optional<Duration> timestamp, MonoTime arrival) {
  return with_decode_time(show_time(timestamp, to_media_time(arrival)));
}

void Timeline::expect_reordering(int frames) {
  reorder_depth_ = std::min<std::size_t>(std::max(frames, 0), deepest_reordering);
}

MediaTime Timeline::show_time(std::optional<Duration> timestamp, MediaTime arrival) {
  const Duration gap = arrival - std::exchange(last_arrival_, arrival);
  const Duration step = timestamp && newest_timestamp_ ? *timestamp - *newest_timestamp_ : 0s;
  if (step < 0s && step > -longest_step_back) return *newest_shown_ + step;

  if (!newest_shown_) {
    newest_shown_ = arrival;
  } else {
    const Duration trusted = step > 0s && step < gap + longest_lead ? step : gap;
    const Duration drift = arrival - (*newest_shown_ + trusted);
    const double share = std::min(1.0, to_seconds(trusted) / to_seconds(drift_period));
    *newest_shown_ += std::max(least_step, trusted + from_seconds(to_seconds(drift) * share));
  }
  newest_timestamp_ = timestamp;
  return *newest_shown_;
}

/// RTP carries no decoding times. They are the times shown, sorted, and delayed by as many frames as get reordered.
Timeline::Times Timeline::with_decode_time(MediaTime shown) {
  const MediaTime earliest = last_decoded_ ? *last_decoded_ + least_step : shown;
  if (shown < earliest) {
    reorder_depth_ = std::min(reorder_depth_ + 1, deepest_reordering);
    shown = earliest;
  }
  undecoded_.push(shown);
  last_decoded_ = earliest;
  if (undecoded_.size() > reorder_depth_) {
    last_decoded_ = std::max(earliest, undecoded_.top());
    undecoded_.pop();
  }
  return {shown, *last_decoded_};
}

std::optional<MediaTime> Timeline::locate(Duration timestamp) const {
  return newest_timestamp_.transform([&](Duration newest) { return *newest_shown_ + (timestamp - newest); });
}

MediaTime SoundTimeline::place(std::optional<Duration> timestamp, Duration length, MonoTime arrival,
                               const Timeline& video) {
  // Of several AAC frames in one RTP packet, only the first has a timestamp.
  if (!timestamp) timestamp = next_timestamp_;
  next_timestamp_ = timestamp.transform([&](Duration now) { return now + length; });
  const MediaTime alone = by_arrival_.place(timestamp, arrival).shown;
  const auto beside = timestamp.and_then([&](Duration now) { return video.locate(now); });
  follows_video_ = beside && std::chrono::abs(*beside - alone) < (follows_video_ ? 3s : 1500ms);
  last_ = std::max(follows_video_ ? *beside : alone, last_ + least_step);
  return last_;
}

}  // namespace watchword::media
