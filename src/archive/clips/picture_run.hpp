#pragma once

#include <functional>
#include <span>
#include <stop_token>

#include "archive/format/footage_file.hpp"
#include "media/encoder.hpp"

namespace watchword::archive {

/// A sample of either track, wherever its bytes are read from.
struct ListedSample {
  Duration time;  ///< When it is shown or heard.
  std::uint64_t offset = 0;
  std::uint32_t bytes = 0;
  std::uint16_t format = 0;  ///< Which of its list's.
  bool keyframe = false;
};

using ReadBytes = std::function<Result<std::string>(std::uint64_t offset, std::uint64_t count)>;

/// Hands over each sample's bytes in turn, until that fails. Neighbours are read in one go.
Result<> read_samples(std::span<const ListedSample> samples, const ReadBytes& read,
                      const std::function<Result<>(const ListedSample&, std::string_view bytes)>& take);

/// Recorded pictures, in the order of decoding.
struct PictureList {
  std::vector<ListedSample> pictures;
  std::vector<std::shared_ptr<const media::VideoFormat>> formats;

  /// Of one file. The times count from 1970, and the offsets are the file's.
  static Result<PictureList> of(const File& file, const Footage& footage);

  /// The pictures' places, in the order shown.
  std::vector<std::uint32_t> showing_order() const;
};

/// The pictures that are shown in a stretch of time, with those that their decoding needs.
struct PictureRun {
  std::uint32_t first = 0;  ///< The places of the first and last to decode.
  std::uint32_t last = 0;
  Duration earliest{};  ///< The times of the first and last to show.
  Duration latest{};

  /// `wanted` is a part of the list's showing order, and is not empty.
  static PictureRun of(const PictureList& list, std::span<const std::uint32_t> wanted);

  std::span<const ListedSample> to_decode(const PictureList& list) const;
  std::vector<Duration> times(const PictureList& list) const;
};

using TakeFrame = std::function<Result<>(const std::optional<media::Frame>&)>;

/// Hands over one frame for each of the run's times. A neighbour stands in for a picture that is damaged; the frame is
/// absent only if none can be decoded.
Result<> decode_run(const PictureList& list, const PictureRun& run, const ReadBytes& read, const TakeFrame& take,
                    const std::stop_token& stop = {});

/// The picture at that place.
Result<media::Frame> decode_picture(const PictureList& list, std::uint32_t place, const ReadBytes& read,
                                    const std::stop_token& stop = {});

/// What holds the largest of the list's pictures, upright.
Result<media::PictureFormat> format_to_hold(const PictureList& list, const ReadBytes& read);

/// It refers to the file.
ReadBytes reader_of(const File& file);

}  // namespace watchword::archive
