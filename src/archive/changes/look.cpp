#include "archive/changes/look.hpp"

#include <numeric>

#include "media/convert.hpp"

namespace watchword::archive {
namespace {

/// Added to a level before dividing by it, so that noise in the dark is no contrast.
constexpr float dark_level = 16;

float grey_of(const std::array<std::uint8_t, 3>& rgb) {
  return static_cast<float>(30 * rgb[0] + 59 * rgb[1] + 11 * rgb[2]) / 100;
}

/// The slopes at one cell, across and down for each colour, as shares of the level there.
struct Edge {
  std::array<float, 6> slopes{};
  float level = 0;
  float strength = 0;

  float dot(const Edge& other) const {
    return std::inner_product(slopes.begin(), slopes.end(), other.slopes.begin(), 0.F) / 3;
  }
};

std::vector<Edge> edges_of(const Patch& patch, bool coloured) {
  std::vector<Edge> edges;
  edges.reserve(Patch::cells);
  for (int y = 1; y + 1 < Patch::side; ++y) {
    for (int x = 1; x + 1 < Patch::side; ++x) {
      Edge& edge = edges.emplace_back();
      for (int down = -1; down <= 1; ++down) {
        for (int across = -1; across <= 1; ++across) {
          const auto& rgb = patch.rgb[(y + down) * Patch::side + x + across];
          const float grey = grey_of(rgb);
          edge.level += grey / 9;
          for (std::size_t colour = 0; colour < 3; ++colour) {  // Sobel's weights.
            const float value = (coloured ? static_cast<float>(rgb[colour]) : grey) / 4;
            edge.slopes[colour] += value * static_cast<float>(across * (2 - down * down));
            edge.slopes[colour + 3] += value * static_cast<float>(down * (2 - across * across));
          }
        }
      }
      for (float& slope : edge.slopes) slope /= edge.level + dark_level;
      edge.strength = std::sqrt(edge.dot(edge));
    }
  }
  return edges;
}

float unmatched_share(const Look& a, const Look& b, Patch Look::* part) {
  constexpr float faintest_edge = 0.05F;
  constexpr float full_edge = 0.15F;  // Stronger ones count no more, so that one bright line cannot outvote the rest.
  constexpr float noise_levels = 7;
  constexpr float glare_level = 245;
  constexpr float least_remainder = 0.35F;
  constexpr float assumed_edges = 40;  // On plain ground, a leaf is not to be all that there is.

  const bool coloured = a.coloured && b.coloured;
  const std::array edges{edges_of(a.*part, coloured), edges_of(b.*part, coloured)};
  const std::array contrasts{a.contrast, b.contrast};
  float all = assumed_edges;
  float unmatched = 0;
  for (std::size_t own = 0; own < 2; ++own) {
    const float fading = std::clamp(contrasts[1 - own] / std::max(contrasts[own], 0.001F), 0.3F, 1.F);
    for (std::size_t cell = 0; cell < edges[own].size(); ++cell) {
      const Edge& edge = edges[own][cell];
      const Edge& other = edges[1 - own][cell];
      const float expected = edge.strength * fading;
      const bool would_show = expected * (std::min(edge.level, other.level) + dark_level) > noise_levels &&
                              (other.level < glare_level || edge.level >= glare_level);
      if (expected < faintest_edge || !would_show) continue;
      float found = edge.dot(other) / edge.strength;
      if (a.coloured != b.coloured) found = std::abs(found);  // What is dark by day may be bright in infrared.
      const float weight = std::min(expected / full_edge, 1.F);
      all += weight;
      if (found < least_remainder * expected) unmatched += weight;
    }
  }
  return unmatched / all;
}

/// One thing may bring all the colour or the edges that a scene has, but leaves the rest as it was.
bool differs_all_over(const Patch& a, const Patch& b) {
  int differing = 0;
  for (int cell = 0; cell < Patch::cells; ++cell)
    differing += std::abs(grey_of(a.rgb[cell]) - grey_of(b.rgb[cell])) > 3 ? 1 : 0;
  return differing > Patch::cells / 2;
}

Box turned_clockwise(Box box, int quarter_turns) {
  for (int turn = 0; turn < quarter_turns; ++turn) box = {1 - box.bottom(), box.left, box.height, box.width};
  return box;
}

/// The cells are turned back, to lie as in the picture that the box was drawn on.
Patch patch_of(const media::Frame& frame, const Box& box, int quarter_turns) {
  const auto pixels = [](float from, float to, int size) {
    const int first = std::clamp(static_cast<int>(std::lround(from * static_cast<float>(size))), 0, size - 1);
    const int last = std::clamp(static_cast<int>(std::lround(to * static_cast<float>(size))), first + 1, size);
    return std::pair(first, last - first);
  };
  const auto [left, width] = pixels(box.left, box.right(), frame.size().width);
  const auto [top, height] = pixels(box.top, box.bottom(), frame.size().height);
  const media::Image image = media::to_image(frame, {left, top, width, height}, {Patch::side, Patch::side});
  Patch patch;
  for (int cell = 0; cell < Patch::cells; ++cell) {
    int x = cell % Patch::side;
    int y = cell / Patch::side;
    for (int turn = 0; turn < quarter_turns; ++turn) x = Patch::side - 1 - std::exchange(y, x);
    std::copy_n(image.rgb.begin() + std::ptrdiff_t{3} * (y * Patch::side + x), 3, patch.rgb[cell].begin());
  }
  return patch;
}

/// A thing's outline must be in the patch, though the box was drawn tightly round it.
Box with_margin(const Box& box) {
  constexpr float margin = 0.15F;
  constexpr float least_margin = 0.008F;
  const float across = std::max(box.width * margin, least_margin);
  const float down = std::max(box.height * margin, least_margin);
  return {box.left - across, box.top - down, box.width + 2 * across, box.height + 2 * down};
}

}  // namespace

Look Look::of(const media::Frame& frame, UtcTime time, Box box, int quarter_turns) {
  Look look{.time = time, .box = turned_clockwise(box, quarter_turns)};
  look.spot = patch_of(frame, with_margin(look.box), quarter_turns);
  look.scene = patch_of(frame, whole_picture, quarter_turns);
  // Infrared may have a tint, but it is the same all over.
  const auto tint_of = [](const auto& rgb) { return std::pair(rgb[0] - rgb[1], rgb[2] - rgb[1]); };
  std::array<int, Patch::cells> reds{};
  std::array<int, Patch::cells> blues{};
  for (int cell = 0; cell < Patch::cells; ++cell) {
    look.brightness += grey_of(look.scene.rgb[cell]) / Patch::cells;
    std::tie(reds[cell], blues[cell]) = tint_of(look.scene.rgb[cell]);
  }
  constexpr int least_colour = 12;
  const auto varies = [](const auto& tints) {
    return std::ranges::max(tints) - std::ranges::min(tints) > least_colour;
  };
  look.coloured = varies(reds) || varies(blues);

  // The median, which one new thing in the picture does not move.
  std::vector<Edge> edges = edges_of(look.scene, false);
  const auto middle = edges.begin() + std::ssize(edges) / 2;
  std::ranges::nth_element(edges, middle, {}, &Edge::strength);
  constexpr float plain_scene = 0.02F;
  look.contrast = middle->strength + plain_scene;
  return look;
}

bool Look::is_blank() const {
  const auto [darkest, brightest] = std::ranges::minmax(spot.rgb, {}, grey_of);
  return grey_of(brightest) < 14 || grey_of(darkest) > 245;
}

float difference(const Look& a, const Look& b) { return unmatched_share(a, b, &Look::spot); }

float share_like(const Look& look, const Look& one, const Look& other) {
  constexpr int same_levels = 10;
  int telling = 0;
  int like = 0;
  for (int cell = 0; cell < Patch::cells; ++cell) {
    const auto apart = [&](const Look& from) {
      const auto levels = [&](int colour) {
        return std::abs(from.spot.rgb[cell][colour] - one.spot.rgb[cell][colour]);
      };
      return std::max({levels(0), levels(1), levels(2)});
    };
    if (apart(other) <= 2 * same_levels) continue;
    ++telling;
    like += apart(look) < same_levels ? 1 : 0;
  }
  return static_cast<float>(like) / static_cast<float>(std::max(telling, 1));
}

bool light_differs(const Look& a, const Look& b) {
  constexpr float most_ratio = 1.3F;
  const float ratio = (a.brightness + dark_level) / (b.brightness + dark_level);
  return differs_all_over(a.scene, b.scene) &&
         (a.coloured != b.coloured || ratio > most_ratio || ratio < 1 / most_ratio);
}

bool view_differs(const Look& a, const Look& b) {
  return differs_all_over(a.scene, b.scene) && unmatched_share(a, b, &Look::scene) > 0.55F;
}

bool only_shade_differs(const Look& a, const Look& b) {
  constexpr float faintest_shade = 0.12F;
  constexpr float deepest_shade = 1.2F;
  // Under a shadow, each colour of each cell is scaled by one factor, and beside it by another.
  std::array<std::array<float, 3>, Patch::cells> gains{};
  std::array<float, Patch::cells> sorted{};
  for (int cell = 0; cell < Patch::cells; ++cell) {
    for (std::size_t colour = 0; colour < 3; ++colour) {
      gains[cell][colour] = std::log((static_cast<float>(b.spot.rgb[cell][colour]) + dark_level) /
                                     (static_cast<float>(a.spot.rgb[cell][colour]) + dark_level));
    }
    sorted[cell] = gains[cell][1];
  }
  std::ranges::sort(sorted);
  const std::array levels{sorted[Patch::cells / 10], sorted[Patch::cells * 9 / 10]};
  const float depth = levels[1] - levels[0];
  const float tolerance = std::min(faintest_shade, depth / 4);
  int explained = 0;
  std::array<int, 2> on_border{};
  for (int cell = 0; cell < Patch::cells; ++cell) {
    const auto fits = [&](float level) {
      return std::ranges::all_of(gains[cell], [&](float gain) { return std::abs(gain - level) < tolerance; });
    };
    const auto* const level = std::ranges::find_if(levels, fits);
    if (level == levels.end()) continue;
    ++explained;
    const bool outermost = cell % Patch::side % (Patch::side - 1) == 0 || cell / Patch::side % (Patch::side - 1) == 0;
    if (outermost) ++on_border[level - levels.begin()];
  }
  return depth > faintest_shade && depth < deepest_shade && explained > Patch::cells * 4 / 5 &&
         std::ranges::min(on_border) >= Patch::side / 3;
}

}  // namespace watchword::archive
