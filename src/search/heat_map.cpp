#include "search/heat_map.hpp"

namespace watchword::search {

HeatMap HeatMap::of(std::span<const events::Trail> trails) {
  HeatMap map{std::vector<int>(std::size_t{columns} * rows)};
  std::vector<const events::Trail*> last_through(map.cells.size());
  for (const events::Trail& trail : trails) {
    trail.walk([&](Point point) {
      const int cell =
          std::min<int>(point.y * rows, rows - 1) * columns + std::min<int>(point.x * columns, columns - 1);
      if (std::exchange(last_through[cell], &trail) != &trail) ++map.cells[cell];
    });
  }
  const std::size_t count = std::min(trails.size(), most_paths);
  for (std::size_t index = 0; index < count; ++index)
    map.paths.push_back(trails[index * trails.size() / count].points());
  return map;
}

}  // namespace watchword::search
