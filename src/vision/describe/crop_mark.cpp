#include "vision/describe/crop_mark.hpp"

#include <sstream>

#include "base/format.hpp"

namespace watchword::vision {
namespace {

/// A JPEG's first marker and its JFIF segment come before the comment.
constexpr std::size_t comment_offset = 20;
constexpr std::string_view comment_marker = "\xFF\xFE";
constexpr std::string_view crop_mark = "Watchword crop ";

}  // namespace

std::string with_crop(std::string jpeg, const Box& crop) {
  const std::string text = formatted("{}{} {} {} {};", crop_mark, crop.left, crop.top, crop.width, crop.height);
  const std::string length{'\0', static_cast<char>(text.size() + 2)};
  jpeg.insert(comment_offset, std::string(comment_marker) + length + text);
  return jpeg;
}

std::optional<Box> crop_of(std::string_view jpeg) {
  const std::string_view comment = jpeg.substr(std::min(comment_offset, jpeg.size()), 128);
  if (comment.size() < 4 || !comment.starts_with(comment_marker) || !comment.substr(4).starts_with(crop_mark))
    return std::nullopt;
  std::istringstream numbers(std::string(comment.substr(4 + crop_mark.size())));
  Box crop;
  numbers >> crop.left >> crop.top >> crop.width >> crop.height;
  return numbers && crop.width > 0 && crop.height > 0 ? std::optional(crop) : std::nullopt;
}

}  // namespace watchword::vision
