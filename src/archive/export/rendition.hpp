#pragma once

#include "archive/clips/clip.hpp"
#include "archive/format/movie_boxes.hpp"

namespace watchword::archive {

/// Encodes clips again as one fragmented MP4, front to back, in steps of bounded work. One caller at a time.
class Rendition {
 public:
  static constexpr int time_lapse_rate = 25;

  /// Gives what is encoded in place of the picture of that moment.
  using Draw = std::function<media::Frame(const media::Frame&, UtcTime)>;

  /// At speed 1 it takes one clip, whose pictures keep their times and whose sound is copied. Faster, it is a silent
  /// time-lapse that takes several and leaves out the gaps between them.
  explicit Rendition(int speed) : speed_(speed) {}

  /// `listing` is what the making of `clip` gave. Gives the file's head for the first clip, and else nothing.
  Result<std::string> begin_clip(std::shared_ptr<const Clip> clip, Clip::Listing listing, Draw draw);
  bool clip_is_done() const { return next_ == order_.size(); }

  /// Does up to one GOP of the clip, and gives the bytes that are ready, which may be none.
  Result<std::string> step(const std::stop_token& stop);

  /// The bytes that are left.
  std::string finish();

 private:
  Duration time_of(std::uint32_t place) const { return listing_.video.pictures[place].time; }
  Duration elapsed(Duration time) const { return std::max(time - listing_.start, Duration::zero()); }
  Duration length() const { return std::min(clip_->length(), elapsed(listing_.end)); }
  Result<std::string> open();
  std::vector<std::uint32_t> choose(std::span<const std::uint32_t> run, Duration end);
  Result<> encode(std::span<const std::uint32_t> chosen, const std::stop_token& stop);
  Result<FragmentedMovie::Samples> take_sound(Duration until);
  std::string take_fragment(const FragmentedMovie::Samples& sound);
  ReadBytes reader() const { return std::bind_front(&Clip::read_data, clip_.get()); }

  const int speed_;
  std::optional<media::Encoder> encoder_;
  FragmentedMovie movie_;
  FragmentedMovie::Samples pictures_;  ///< Of the next fragment.
  std::uint32_t fragments_ = 0;
  Duration played_{};  ///< Of footage, before the clip in hand.
  Duration due_{};     ///< When a time-lapse takes its next picture, on that clock.

  std::shared_ptr<const Clip> clip_;
  Clip::Listing listing_;
  Draw draw_;
  std::vector<std::uint32_t> order_;
  std::size_t next_ = 0;
  std::size_t next_sound_ = 0;
};

}  // namespace watchword::archive
