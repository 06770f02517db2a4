#pragma once

#include <optional>
#include <string>

#include "media/frame.hpp"

namespace watchword::media {

/// Scales `area`, which must lie inside the frame, to `size`. Only that area is read and converted.
Image to_image(const Frame& frame, Rect area, Size size);

/// A frame with the image's content, such as a drawn or generated picture.
Frame to_frame(const Image& image, MediaTime time);

/// The frame itself if it has that size.
Frame scaled_frame(const Frame& frame, Size size);

Frame black_frame(Size size);

/// The largest size with the shape of `size` that fits `limit`; never larger than `size`.
Size fit_within(Size size, Size limit);

std::string encode_jpeg(const Image& image, int quality);

/// For our own small pictures. Empty for one that is damaged or large.
std::optional<Image> decode_jpeg(std::string_view jpeg);

}  // namespace watchword::media
