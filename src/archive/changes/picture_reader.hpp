#pragma once

#include "archive/clips/excerpt.hpp"
#include "archive/clips/picture_run.hpp"

namespace watchword::archive {

/// Decodes pictures from anywhere in a range of one camera's footage, on whichever node it lies. It lists the files
/// once, and keeps one open. One caller at a time; each call may wait on the disk.
class PictureReader {
 public:
  struct Picture {
    media::Frame frame;  ///< Upright, and not masked.
    UtcTime time;
    int quarter_turns = 0;  ///< Clockwise, by which it was made upright.
  };

  /// `margin` is added at both ends. Fails if the range itself has no footage within reach.
  static Result<PictureReader> open(const Catalog& catalog, const std::string& camera, TimeRange range,
                                    UtcTime::duration margin = {});

  /// Those that can be read. They may reach beyond the range.
  const std::vector<TimeRange>& spans() const { return spans_; }

  /// Whether some of the range is on a node that does not answer.
  bool misses_footage() const { return misses_footage_; }

  /// Hands over what is shown at each of these rising times, or a keyframe within `slack` of it, which is far cheaper.
  /// What is gone or damaged is passed over.
  Result<> read(std::span<const UtcTime> times, UtcTime::duration slack,
                const std::function<void(const Picture&)>& take, const std::stop_token& stop);

 private:
  struct OpenFile {
    store::Recording recording;
    File file;
    PictureList list;
    std::vector<std::uint32_t> order;
    int quarter_turns = 0;

    std::uint32_t place_for(UtcTime time, UtcTime::duration slack) const;
    Result<> decode(std::span<const std::uint32_t> places, const std::function<void(const Picture&)>& take,
                    const std::stop_token& stop) const;
  };

  Result<> load(const store::Recording& recording);

  Catalog::Opener opener_;
  std::vector<store::Recording> recordings_;
  std::vector<TimeRange> spans_;
  bool misses_footage_ = false;
  std::unique_ptr<OpenFile> open_;
};

}  // namespace watchword::archive
