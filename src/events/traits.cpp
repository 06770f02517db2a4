#include "events/traits.hpp"

namespace watchword::events {
namespace {

constexpr float trail_steps = 255;

char trail_byte(float fraction) {
  return static_cast<char>(std::lround(std::clamp(fraction, 0.0F, 1.0F) * trail_steps));
}

}  // namespace

TrackSize size_of(const TrackSummary& summary) {
  float side = 0;
  for (const PathPoint& point : summary.path) side = std::max({side, point.box.width, point.box.height});
  return side < 0.15F ? TrackSize::small : side < 0.4F ? TrackSize::medium : TrackSize::large;
}

std::vector<Heading> headings_of(const TrackSummary& summary) {
  if (summary.path.empty()) return {};
  const Point move = summary.path.back().box.foot() - summary.path.front().box.foot();
  const float least = std::max({0.08F, std::abs(move.x) / 2, std::abs(move.y) / 2});
  std::vector<Heading> headings;
  if (std::abs(move.x) >= least) headings.push_back(move.x < 0 ? Heading::left : Heading::right);
  if (std::abs(move.y) >= least) headings.push_back(move.y < 0 ? Heading::up : Heading::down);
  return headings;
}

Trail Trail::of(const TrackSummary& summary) {
  Trail trail;
  for (const PathPoint& point : summary.path)
    trail.bytes += {trail_byte(point.box.foot().x), trail_byte(point.box.foot().y)};
  return trail;
}

std::vector<Point> Trail::points() const {
  const auto at = [&](std::size_t index) { return static_cast<std::uint8_t>(bytes[index]) / trail_steps; };
  std::vector<Point> points;
  for (std::size_t index = 0; index + 1 < bytes.size(); index += 2) points.push_back({at(index), at(index + 1)});
  return points;
}

void Trail::walk(const std::function<void(Point)>& visit) const {
  const std::vector<Point> corners = points();
  if (corners.empty()) return;
  visit(corners.front());
  for (std::size_t index = 1; index < corners.size(); ++index) {
    const Point leg = corners[index] - corners[index - 1];
    const long steps = std::lround(std::max(std::abs(leg.x), std::abs(leg.y)) * trail_steps);
    for (long step = 1; step <= steps; ++step) visit(corners[index - 1] + leg * (static_cast<float>(step) / steps));
  }
}

bool Trail::enters(const Box& area) const {
  const Box reach = area.grown(0.5F / trail_steps);
  bool inside = false;
  walk([&](Point point) { inside = inside || reach.contains(point); });
  return inside;
}

float Appearance::similarity(std::string_view look, std::string_view other) {
  if (look.size() != other.size()) return 0;
  int product = 0, own = 0, others = 0;
  for (std::size_t bin = 0; bin < look.size(); ++bin) {
    const int a = static_cast<std::uint8_t>(look[bin]);
    const int b = static_cast<std::uint8_t>(other[bin]);
    product += a * b;
    own += a * a;
    others += b * b;
  }
  // Even strangers' histograms overlap by 0.8, so the power spreads the upper end over the scale.
  return product == 0 ? 0 : std::pow(product / std::sqrt(1.0 * own * others), 10);
}

std::vector<std::string> kindred_labels(const std::string& label) {
  const std::vector<std::string> vehicles{"car", "truck", "bus"};
  return std::ranges::contains(vehicles, label) ? vehicles : std::vector{label};
}

}  // namespace watchword::events
