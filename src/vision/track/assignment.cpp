#include "vision/track/assignment.hpp"

#include <algorithm>
#include <cmath>

namespace watchword::vision {

// The Hungarian method: each row in turn takes the cheapest path of reassignments that ends at a free column.
std::vector<Pairing> best_pairs(std::size_t rows, std::size_t columns,
                                const std::function<float(std::size_t, std::size_t)>& gain) {
  const std::size_t width = std::max(rows, columns);  // The added columns stand for "unpaired".
  std::vector<double> costs(rows * width, 0);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column)
      costs[row * width + column] = -std::max(0.0F, gain(row, column));
  }

  const std::size_t nobody = rows;
  const std::size_t start = width;  // Holds the row that is being placed.
  std::vector<std::size_t> owner(width + 1, nobody);
  std::vector<double> row_price(rows, 0);
  std::vector<double> column_price(width + 1, 0);
  for (std::size_t row = 0; row < rows; ++row) {
    std::vector<double> slack(width, INFINITY);
    std::vector<std::size_t> came_from(width, start);
    std::vector<bool> visited(width + 1, false);
    std::size_t at = start;
    owner[start] = row;
    while (owner[at] != nobody) {
      visited[at] = true;
      std::size_t nearest = start;
      for (std::size_t column = 0; column < width; ++column) {
        if (visited[column]) continue;
        const double reduced = costs[owner[at] * width + column] - row_price[owner[at]] - column_price[column];
        if (reduced < slack[column]) {
          slack[column] = reduced;
          came_from[column] = at;
        }
        if (nearest == start || slack[column] < slack[nearest]) nearest = column;
      }
      const double step = slack[nearest];
      for (std::size_t column = 0; column <= width; ++column) {
        if (visited[column]) {
          row_price[owner[column]] += step;
          column_price[column] -= step;
        } else {
          slack[column] -= step;
        }
      }
      at = nearest;
    }
    for (; at != start; at = came_from[at]) owner[at] = owner[came_from[at]];
  }

  std::vector<Pairing> pairs;
  for (std::size_t column = 0; column < columns; ++column) {
    if (owner[column] != nobody && costs[owner[column] * width + column] < 0) pairs.push_back({owner[column], column});
  }
  return pairs;
}

}  // namespace watchword::vision
