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

/// A packet that is this much later than its timestamp says has been held up. Those behind it are a backlog for as long
/// as each period brings them nearer to the present.
constexpr Duration shortest_stall = 500ms;
constexpr Duration backlog_period = 1s;
constexpr Duration least_gain = 100ms;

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
  if (step != 0s && gap - std::max<Duration>(step, 0s) > shortest_stall) backlog_ = {arrival, arrival - *newest_shown_};
  if (step < 0s && step > -longest_step_back) return *newest_shown_ + step;

  if (!newest_shown_) {
    newest_shown_ = arrival;
  } else {
    // A camera drops what it cannot queue, so a backlog may have a hole as long as the stall.
    const Duration room = backlog_ ? std::max(gap, arrival - *newest_shown_) : gap;
    const Duration trusted = step > 0s && step < room + longest_lead ? step : gap;
    *newest_shown_ +=
        std::max(least_step, trusted + correction(arrival - (*newest_shown_ + trusted), trusted, arrival));
  }
  newest_timestamp_ = timestamp;
  return *newest_shown_;
}

/// How much of its lag behind the host's clock a packet makes up.
Duration Timeline::correction(Duration lag, Duration step, MediaTime arrival) {
  if (lag < least_gain) backlog_.reset();
  if (!backlog_) return from_seconds(to_seconds(lag) * std::min(1.0, to_seconds(step) / to_seconds(drift_period)));
  if (arrival - backlog_->checked < backlog_period) return 0s;
  if (backlog_->lag - lag > least_gain) {
    backlog_ = {arrival, lag};
    return 0s;
  }
  // Nothing waits any more, so the camera's own clock stood still.
  backlog_.reset();
  return lag;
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
