#include "vision/detect/sheet.hpp"

#include <algorithm>
#include <numeric>

namespace watchword::vision {

std::vector<Sheet> pack_sheets(std::span<const media::Size> views) {
  constexpr int pixels_worth_a_run = 80 * 80;
  constexpr int most_sheet_pixels = 320 * 320;  // Past this, the fixed cost no longer counts.
  std::vector<std::size_t> order(views.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t view) { return views[view].height; });

  std::vector<Sheet> sheets;
  for (const std::size_t view : order) {
    const auto [width, height] = views[view];
    if (width == 0 || height == 0) continue;
    const auto has_room = [&](media::Size sheet) {
      return (sheet.height - height) * width <= pixels_worth_a_run &&
             (sheet.width + width) * sheet.height <= most_sheet_pixels;
    };
    if (sheets.empty() || !has_room(sheets.back().size)) sheets.push_back({.size = {0, height}});
    sheets.back().places.push_back({view, sheets.back().size.width});
    sheets.back().size.width += width;
  }
  return sheets;
}

}  // namespace watchword::vision
