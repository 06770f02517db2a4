#include "archive/export/rendition.hpp"

#include "archive/clips/masked_clip.hpp"
#include "media/convert.hpp"
#include "media/still.hpp"

namespace watchword::archive {
namespace {

constexpr Duration time_lapse_frame = Duration(std::chrono::seconds(1)) / Rendition::time_lapse_rate;

/// A step ends within a longer GOP.
constexpr std::size_t most_step_pictures = 250;

/// Each fragment costs a keyframe.
constexpr std::size_t least_fragment_pictures = 25;

}  // namespace

Result<std::string> Rendition::begin_clip(std::shared_ptr<const Clip> clip, Clip::Listing listing, Draw draw) {
  if (clip_) played_ += length();
  clip_ = std::move(clip);
  listing_ = std::move(listing);
  draw_ = std::move(draw);
  std::erase_if(listing_.sound, [&](const ListedSample& sample) { return speed_ > 1 || sample.time < listing_.start; });
  order_ = listing_.video.showing_order();
  while (order_.size() > 1 && time_of(order_.back()) >= listing_.end) order_.pop_back();
  // From the picture that is on show at the start.
  const auto later = std::ranges::upper_bound(order_, listing_.start, {}, std::bind_front(&Rendition::time_of, this));
  next_ = std::max<std::ptrdiff_t>(later - order_.begin() - 1, 0);
  next_sound_ = 0;
  return encoder_ ? std::string() : open();
}

Result<std::string> Rendition::open() {
  return format_to_hold(listing_.video, reader())
      .and_then([](const media::PictureFormat& format) { return media::Encoder::open(format); })
      .and_then(
          [&](media::Encoder encoder) { return Masker::track_for(encoder_.emplace(std::move(encoder)).pictures()); })
      .transform([&](const Track& video) {
        movie_ = {video, listing_.sound.empty() ? std::vector<Track>() : listing_.sound_formats};
        return movie_.header(speed_ == 1 ? std::optional(length()) : std::nullopt);
      });
}

Result<std::string> Rendition::step(const std::stop_token& stop) {
  const std::size_t first = next_++;
  while (!clip_is_done() && next_ - first < most_step_pictures && !listing_.video.pictures[order_[next_]].keyframe)
    ++next_;
  const Duration end = clip_is_done() ? listing_.start + length() : time_of(order_[next_]);
  if (auto encoded = encode(choose(std::span(order_).subspan(first, next_ - first), end), stop); !encoded)
    return std::unexpected(encoded.error());
  if (speed_ == 1) pictures_.end = elapsed(end);
  if (pictures_.times.size() < least_fragment_pictures && !clip_is_done()) return std::string();
  if (speed_ > 1) return pictures_.times.size() < least_fragment_pictures ? "" : take_fragment({});
  return take_sound(clip_is_done() ? Duration::max() : end).transform(std::bind_front(&Rendition::take_fragment, this));
}

std::string Rendition::finish() { return take_fragment({}); }

/// A time-lapse that wants one picture of a GOP at most takes the first, and so decodes no other.
std::vector<std::uint32_t> Rendition::choose(std::span<const std::uint32_t> run, Duration end) {
  if (speed_ == 1) return {run.begin(), run.end()};
  const Duration interval = speed_ * time_lapse_frame;
  if (interval >= end - time_of(run.front())) run = run.first(1);
  std::vector<std::uint32_t> chosen;
  for (std::size_t index = 0; index < run.size(); ++index) {
    const Duration shown_until = played_ + elapsed(index + 1 < run.size() ? time_of(run[index + 1]) : end);
    // A picture that lasts several intervals is repeated, so that the speed holds.
    for (; due_ < shown_until; due_ += interval) {
      if (chosen.size() < most_step_pictures) chosen.push_back(run[index]);
    }
  }
  return chosen;
}

Result<> Rendition::encode(std::span<const std::uint32_t> chosen, const std::stop_token& stop) {
  if (chosen.empty()) return {};
  const PictureRun run = PictureRun::of(listing_.video, chosen);
  const std::vector<Duration> times = run.times(listing_.video);
  const media::PictureFormat& format = encoder_->pictures();  // NOLINT(bugprone-unchecked-optional-access)
  auto next_time = times.begin();
  const auto take = [&](const std::optional<media::Frame>& decoded) -> Result<> {
    for (const Duration time = *next_time++; !chosen.empty() && time_of(chosen.front()) <= time;) {
      chosen = chosen.subspan(1);
      media::Frame frame = decoded ? *decoded : media::black_frame(format.size);
      frame.full_range = format.full_range;  // So that paint is black in what is encoded.
      const auto packet = encoder_->encode(draw_(frame, clip_->moment_of(time)), pictures_.times.empty());
      if (!packet) return std::unexpected(packet.error());
      pictures_.add(speed_ == 1 ? elapsed(time) : pictures_.end, media::bytes_of(*packet));
      pictures_.end += time_lapse_frame;
    }
    return {};
  };
  return decode_run(listing_.video, run, reader(), take, stop);
}

Result<FragmentedMovie::Samples> Rendition::take_sound(Duration until) {
  auto listed = std::span(listing_.sound).subspan(next_sound_);
  listed = listed.first(std::ranges::lower_bound(listed, until, {}, &ListedSample::time) - listed.begin());
  next_sound_ += listed.size();
  return read_fragment_sound(listed, movie_, listing_.start, reader());
}

std::string Rendition::take_fragment(const FragmentedMovie::Samples& sound) {
  if (pictures_.times.empty()) return {};
  return movie_.fragment(++fragments_, std::exchange(pictures_, {.end = pictures_.end}), sound);
}

}  // namespace watchword::archive
