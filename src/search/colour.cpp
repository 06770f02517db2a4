#include "search/colour.hpp"

#include <numbers>
#include <numeric>

namespace watchword::search {
namespace {

using events::Colour;

Colour colour_of(Lab pixel, bool is_vehicle) {
  const float chroma = std::hypot(pixel.a, pixel.b);
  const float hue = std::fmod(std::atan2(pixel.b, pixel.a) * 180 / std::numbers::pi_v<float> + 360, 360.0F);
  const bool may_be_sky = is_vehicle && hue >= 200 && hue < 308;
  if (chroma < (may_be_sky ? 16 : 8) + 0.08F * pixel.l)
    return pixel.l < (is_vehicle ? 30 : 24) ? Colour::black : pixel.l < 76 ? Colour::grey : Colour::white;
  if (hue >= 345 || hue < 48) {
    if (pixel.l > 62) return Colour::pink;
    return chroma < 20 && hue > 25 && hue < 48 ? Colour::brown : Colour::red;
  }
  if (hue < 78) return chroma > 45 && pixel.l > 48 ? Colour::orange : Colour::brown;
  if (hue < 108) return pixel.l > 55 && chroma > 28 ? Colour::yellow : hue < 95 ? Colour::brown : Colour::green;
  if (hue < 200) return Colour::green;
  if (hue < 308) return Colour::blue;
  return pixel.l > 58 ? Colour::pink : Colour::purple;
}

}  // namespace

Lab Lab::of(std::uint8_t red, std::uint8_t green, std::uint8_t blue) {
  // OpenCV's conversion would first build tables of several megabytes.
  static const auto linear = [] {
    std::array<float, 256> table{};
    for (std::size_t level = 0; level < table.size(); ++level) {
      const float value = level / 255.0F;
      table[level] = value > 0.04045F ? std::pow((value + 0.055F) / 1.055F, 2.4F) : value / 12.92F;
    }
    return table;
  }();
  const auto axis = [&](float of_red, float of_green, float of_blue) {
    const float value = of_red * linear[red] + of_green * linear[green] + of_blue * linear[blue];
    return value > 0.008856F ? std::cbrt(value) : 7.787F * value + 16.0F / 116;
  };
  const float y = axis(0.2126F, 0.7152F, 0.0722F);
  return {116 * y - 16, 500 * (axis(0.4339F, 0.3762F, 0.1899F) - y), 200 * (y - axis(0.0177F, 0.1095F, 0.8728F))};
}

void ColourTally::add(Lab pixel, float weight) {
  weights_[std::to_underlying(colour_of(pixel, is_vehicle_))] += weight;
}

std::vector<Colour> ColourTally::names() const {
  auto votes = weights_;
  const auto vote = [&](Colour colour) -> float& { return votes[std::to_underlying(colour)]; };
  // Shade turns any colour to grey or black. So do a vehicle's windows, grille and tyres.
  vote(Colour::black) *= is_vehicle_ ? 0.45F : 0.8F;
  vote(Colour::grey) *= is_vehicle_ ? 0.45F : 0.8F;
  const float total = std::accumulate(votes.begin(), votes.end(), 0.0F);
  std::vector<Colour> names;
  for (float least = 0.25F * total; names.size() < 2;) {
    const auto most = std::ranges::max_element(votes);
    if (*most <= least) break;
    names.push_back(static_cast<Colour>(most - votes.begin()));
    least = std::max(least, (is_vehicle_ ? 0.75F : 0.55F) * std::exchange(*most, 0));
  }
  return names;
}

}  // namespace watchword::search
