#pragma once

#include "archive/clips/clip.hpp"
#include "archive/clips/masker.hpp"
#include "archive/format/movie_boxes.hpp"

namespace watchword::archive {

/// A Clip with masks painted on its pictures, as a fragmented MP4 with an index. Every picture keeps its time, and the
/// sound is copied. Each part of about two seconds has a size that is fixed beforehand, and is padded to it, so any
/// range of the file can be served by encoding only the parts that it touches. Immutable.
class MaskedClip {
 public:
  /// `listing` is what the making of `source` gave.
  static Result<MaskedClip> make(std::shared_ptr<const Clip> source, Clip::Listing listing, std::string camera,
                                 media::Painter painter);

  std::uint64_t size() const { return size_; }

  /// How long it plays.
  Duration length() const { return std::min(source_->length(), listing_.end - listing_.start); }

  /// The same for equal bytes.
  const std::string& fingerprint() const { return fingerprint_; }

  /// The file starts with it.
  const std::string& head() const { return head_; }

  struct Piece {
    std::uint64_t offset = 0;
    std::string bytes;
  };

  /// The part that holds a byte after the head. For one of the masker's jobs.
  Result<Piece> read_part(std::uint64_t offset, Masker& masker) const;

  std::size_t memory_bytes() const;

 private:
  struct Part {
    std::uint64_t offset = 0;  ///< From the head's end.
    std::uint64_t bytes = 0;
    PictureRun run;
    Duration end{};  ///< Of its last picture.
    std::size_t first_sound = 0;
    std::size_t sounds = 0;
  };

  MaskedClip() = default;
  void cut_into_parts();
  void add_part(std::span<const std::uint32_t> pictures, Duration end, Duration sound_end);
  ReadBytes reader() const;

  /// On the clip's clock. The picture that is on show at the start counts from there.
  Duration elapsed(Duration time) const { return std::max(time - listing_.start, Duration::zero()); }

  std::shared_ptr<const Clip> source_;
  Clip::Listing listing_;
  Masker::Order order_;
  FragmentedMovie movie_;
  std::vector<Part> parts_;
  std::string head_;
  std::uint64_t size_ = 0;
  std::string fingerprint_;
};

/// The sound of one fragment of a movie that begins at `start`.
Result<FragmentedMovie::Samples> read_fragment_sound(std::span<const ListedSample> listed, const FragmentedMovie& movie,
                                                     Duration start, const ReadBytes& read);

}  // namespace watchword::archive
