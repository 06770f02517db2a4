#include "search/appearance.hpp"

#include <numeric>

#include "media/convert.hpp"
#include "search/colour.hpp"
#include "vision/describe/crop_gatherer.hpp"
#include "vision/describe/crop_mark.hpp"

namespace watchword::search {
namespace {

using events::Crop;

/// Some of a box's rows.
struct Band {
  int from;
  int to;
};

/// For a person: head, chest, waist, hips, thighs and shins.
constexpr std::array<Band, 6> look_bands{{{0, 7}, {7, 14}, {14, 22}, {22, 29}, {29, 37}, {37, 46}}};
constexpr Band upper_band{9, 22};
constexpr Band lower_band{27, 41};
constexpr Band body_band{7, 36};

// The middles of the bins. They lie close where most clothes do: dark, and nearly grey.
constexpr std::array<float, 7> l_bins{0, 8, 18, 32, 50, 70, 95};
constexpr std::array<float, 5> a_bins{-20, -6, 0, 6, 25};
constexpr std::array<float, 5> b_bins{-25, -9, 0, 8, 30};

/// A box's pixels, each weighed by how likely it is to show the thing and not what is behind it.
class Foreground {
 public:
  explicit Foreground(const Crop& crop) : quality_(crop.quality), in_colour_(crop.in_colour) {
    for (std::size_t index = 0; index < crop.rgb.size(); index += 3)
      pixels_.push_back(Lab::of(crop.rgb[index], crop.rgb[index + 1], crop.rgb[index + 2]));
    for (int y = 0; y < Crop::box_height; ++y) weigh_row(y);
  }

  bool in_colour() const { return in_colour_; }

  /// The weights of a band add up to the crop's quality.
  template <class Visit>
  void each(Band band, const Visit& visit) const {
    const float total = std::accumulate(weights_.begin() + band.from * Crop::box_width,
                                        weights_.begin() + band.to * Crop::box_width, 0.0F);
    for (int y = band.from; y < band.to; ++y) {
      for (int x = 0; x < Crop::box_width; ++x) visit(at(x, y), weights_[y * Crop::box_width + x] * quality_ / total);
    }
  }

 private:
  /// Counted from the box's corner.
  Lab at(int x, int y) const { return pixels_[(y + Crop::end_margin) * Crop::width + x + Crop::side_margin]; }

  /// A pixel counts for less the more of the margin beside it has its colour, and the further it is from the middle.
  void weigh_row(int y) {
    constexpr float tolerance = 9;
    constexpr float breadth = 0.45F;
    std::vector<Lab> behind;
    for (int row = y - Crop::end_margin; row <= y + Crop::end_margin; row += 2) {
      for (const int out : {3, Crop::side_margin - 1})
        behind.insert(behind.end(), {at(-1 - out, row), at(Crop::box_width + out, row)});
    }
    for (int x = 0; x < Crop::box_width; ++x) {
      const Lab pixel = at(x, y);
      float alike = 0;
      for (const Lab other : behind) {
        const Lab gap{0.7F * (pixel.l - other.l), pixel.a - other.a, pixel.b - other.b};
        const float distance = (gap.l * gap.l + gap.a * gap.a + gap.b * gap.b) / (2 * tolerance * tolerance);
        if (distance < 8) alike += std::exp(-distance) / behind.size();
      }
      const float off_centre = (2 * x + 1.0F) / Crop::box_width - 1;
      weights_.push_back((0.05F + 0.05F / (0.05F + alike)) *
                         std::exp(-off_centre * off_centre / (2 * breadth * breadth)));
    }
  }

  float quality_;
  bool in_colour_;
  std::vector<Lab> pixels_;
  std::vector<float> weights_;
};

/// Appends the roots of one channel's histogram. A value is shared between the two bins that it lies between.
void add_histogram(std::string& look, std::span<const Foreground> views, Band band, float Lab::* channel,
                   std::span<const float> bins) {
  std::vector<float> counts(bins.size());
  for (const Foreground& view : views) {
    view.each(band, [&](Lab pixel, float weight) {
      const float value = std::clamp(pixel.*channel, bins.front(), bins.back());
      std::size_t above = 1;
      while (bins[above] < value) ++above;
      const float share = (value - bins[above - 1]) / (bins[above] - bins[above - 1]);
      counts[above] += weight * share;
      counts[above - 1] += weight * (1 - share);
    });
  }
  const float total = std::accumulate(counts.begin(), counts.end(), 0.0F);
  for (const float count : counts) look.push_back(static_cast<char>(std::lround(255 * std::sqrt(count / total))));
}

int mean_tone(std::span<const Foreground> views, Band band, float Lab::* channel) {
  float sum = 0, total = 0;
  for (const Foreground& view : views) {
    view.each(band, [&](Lab pixel, float weight) {
      sum += pixel.*channel * weight;
      total += weight;
    });
  }
  return std::lround(sum / total);
}

std::vector<events::Colour> colours_of(std::span<const Foreground> views, const std::string& label) {
  // Brightness under infrared says nothing of colour: black cloth often shows white.
  if (2 * std::ranges::count_if(views, &Foreground::in_colour) < std::ssize(views)) return {};
  std::vector<events::Colour> colours;
  for (const Band band : label == "person" ? std::vector{upper_band, lower_band} : std::vector{body_band}) {
    ColourTally tally(std::ranges::contains(events::kindred_labels("car"), label));
    for (const Foreground& view : views) {
      if (view.in_colour()) view.each(band, [&](Lab pixel, float weight) { tally.add(pixel, weight); });
    }
    for (const events::Colour colour : tally.names()) {
      if (!std::ranges::contains(colours, colour)) colours.push_back(colour);
    }
  }
  return colours;
}

}  // namespace

events::Appearance appearance_of(std::span<const Crop> crops, const std::string& label) {
  if (crops.empty()) return {};
  const std::vector<Foreground> views(crops.begin(), crops.end());
  events::Appearance appearance{colours_of(views, label)};
  for (const Band band : look_bands) {
    add_histogram(appearance.look, views, band, &Lab::l, l_bins);
    add_histogram(appearance.look, views, band, &Lab::a, a_bins);
    add_histogram(appearance.look, views, band, &Lab::b, b_bins);
  }
  auto tone = appearance.tones.begin();
  for (const Band band : {upper_band, lower_band}) {
    for (const auto channel : {&Lab::l, &Lab::a, &Lab::b}) *tone++ = mean_tone(views, band, channel);
  }
  return appearance;
}

std::optional<Crop> crop_from_thumbnail(std::string_view jpeg, const events::TrackSummary& summary) {
  const auto cut = vision::crop_of(jpeg);
  const auto image = cut && !summary.path.empty() ? media::decode_jpeg(jpeg) : std::nullopt;
  if (!image) return std::nullopt;
  // The box of that moment is not stored. The path's nearest one has its shape.
  const Box near = std::ranges::min(summary.path, {}, [&](const events::PathPoint& point) {
                     return length(point.box.centre() - cut->centre());
                   }).box;
  Box box{(near.left - cut->left) / cut->width, (near.top - cut->top) / cut->height, near.width / cut->width,
          near.height / cut->height};
  if (box.area() > 0 && !touches_border(*cut)) {
    const bool is_padded = image->size.width <= vision::least_thumbnail_side;
    const float zoom = is_padded ? 1 : 1 / (vision::thumbnail_reach * std::max(box.width, box.height));
    box = {(1 - box.width * zoom) / 2, (1 - box.height * zoom) / 2, box.width * zoom, box.height * zoom};
  }
  return vision::take_crop(media::to_frame(*image, {}), box);
}

}  // namespace watchword::search
