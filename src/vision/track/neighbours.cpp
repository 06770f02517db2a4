#include "vision/track/neighbours.hpp"

#include <algorithm>

namespace watchword::vision {

std::vector<Box> Neighbours::passers() const {
  std::vector<Box> boxes;
  for (const Track& other : all) {
    if (&other == &track || !other.active || other.rest || now - other.seen > fresh_sighting) continue;
    if (intersection(other.box(), track.box()).area() > 0) boxes.push_back(other.box());
  }
  return boxes;
}

std::vector<Box> Neighbours::coverers() const {
  std::vector<Box> boxes;
  for (const Track& other : all) {
    if (&other == &track || intersection(other.box(), track.box()).area() == 0) continue;
    const bool larger = other.box().area() > track.box().area();
    const bool present = other.shown(now) || (other.confirmed && larger);
    if ((other.rest ? other.pause_began > track.pause_began : present) && (other.active || larger))
      boxes.push_back(other.box());
  }
  return boxes;
}

bool Neighbours::hide_it(Hiders hiders) const {
  return std::ranges::any_of(all, [&](const Track& other) {
    if (hiders == Hiders::unparked && other.rest && other.label != "person") return false;
    // One with nearly the same box may have taken its thing over.
    return &other != &track && other.labelled() && other.misses == 0 && share_inside(track.box(), other.box()) > 0.4F &&
           iou(track.box(), other.box()) < 0.7F;
  });
}

bool Neighbours::enclose_it() const {
  return std::ranges::any_of(all, [&](const Track& other) {
    return &other != &track && (other.active || other.labelled()) && share_inside(track.box(), other.box()) > 0.6F;
  });
}

bool Neighbours::carry_it() const {
  return track.label == "person" && std::ranges::any_of(all, [&](const Track& other) {
           const bool vehicle = other.label == "car" || other.label == "bus" || other.label == "truck";
           if (!vehicle || !other.active || other.box().area() < 4 * track.box().area()) return false;
           const BoxFilter* then = other.path.at(track.born);
           const bool came_along = then == nullptr || (length(then->velocity()) > 0.1F * then->box().scale() &&
                                                       share_inside(track.origin, then->box()) > 0.5F);
           return came_along && share_inside(track.box(), other.box()) > 0.8F;
         });
}

const Track* Neighbours::twin() const {
  const auto found = std::ranges::find_if(all, [&](const Track& other) {
    const Point drift = other.path.now().velocity() - track.path.now().velocity();
    return &other != &track && other.confirmed && !other.rest && !other.ended && other.label == track.label &&
           iou(other.box(), track.box()) > 0.5F && length(drift) < 0.5F * length(track.path.now().velocity());
  });
  return found == all.end() ? nullptr : &*found;
}

bool Neighbours::are_far() const {
  const Box surroundings = track.box().grown(0.5F * track.box().scale());
  return std::ranges::none_of(all, [&](const Track& other) {
    return &other != &track && other.active && intersection(other.box(), surroundings).area() > 0;
  });
}

}  // namespace watchword::vision
