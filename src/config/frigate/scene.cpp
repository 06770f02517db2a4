// A camera's labels, zones, masks and filters.
#include <algorithm>
#include <ranges>

#include "base/format.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "config/frigate/document.hpp"
#include "config/keys/keys.hpp"
#include "events/labels.hpp"

namespace watchword::config::frigate {
namespace {

class SceneReader {
 public:
  SceneReader(Document& file, const Node& camera)
      : file_(file), camera_(camera), width_(side("width")), height_(side("height")) {}

  std::vector<std::string> known_labels(const Node* listed) {
    std::vector<std::string> labels;
    for (const Node& each : members_of(listed)) {
      const std::string label = to_lower(file_.text(&each).value_or(""));
      if (!std::ranges::contains(events::coco_labels(), label)) {
        file_.leave_out(each, formatted("the model does not know \"{}\"", label));
      } else if (!std::ranges::contains(labels, label)) {
        labels.push_back(label);
      }
    }
    return labels;
  }

  Output zones(const std::vector<std::string>& tracked) {
    Output all = Output::object();
    for (const Node& zone : members_of(node_at(&camera_, "zones"))) {
      if (file_.flag(node_at(&zone, "enabled")) == false || name_fault(zone.key)) {
        file_.leave_out(zone, "it is turned off, or has a name that cannot be used");
        continue;
      }
      const Node* const coordinates = node_at(&zone, "coordinates");
      Output made{{"polygon", coordinates != nullptr ? polygon(*coordinates) : Output()}};
      if (made["polygon"].is_null()) continue;
      if (const Node* const objects = node_at(&zone, "objects"); !members_of(objects).empty()) {
        std::vector<std::string> labels = known_labels(objects);
        std::erase_if(labels, [&](const std::string& label) { return !std::ranges::contains(tracked, label); });
        if (labels.empty()) {
          file_.leave_out(zone, "the camera tracks none of its objects");
          continue;
        }
        made["labels"] = labels;
      }
      if (const double seconds = file_.number(node_at(&zone, "loitering_time")).value_or(0); seconds > 0)
        made["dwell"] = formatted("{}s", std::min(seconds, 86'400.0));
      all[zone.key] = std::move(made);
    }
    return all;
  }

  /// One mask, a list of them or, from Frigate 0.18, a map of named ones.
  Output masks(const std::string& keys) {
    Output all = Output::array();
    for (const Node& mask : members_of(file_.inherited(camera_, keys))) {
      const Node* const coordinates = mask.kind == Node::Kind::map ? node_at(&mask, "coordinates") : &mask;
      if (coordinates == nullptr || file_.flag(node_at(&mask, "enabled")) == false) continue;
      if (Output points = polygon(*coordinates); !points.is_null()) all.push_back(std::move(points));
    }
    return all;
  }

  Output filter(const std::string& label) {
    const std::string keys = "objects.filters." + label;
    Output made = Output::object();
    for (const char* key : {"min_area", "max_area"}) {
      const Node* const node = file_.inherited(camera_, formatted("{}.{}", keys, key));
      const double given = file_.number(node).value_or(0);
      if (given <= 0 || (given >= 1 && !can_scale(*node))) continue;
      const double area = rounded(given < 1 ? given : given / (width_ * height_), 6);
      if (area < 1 && area > made.value("min_area", 0.0)) {
        made[key] = area;
      } else if (area < 1 || key == std::string_view("min_area")) {
        file_.leave_out(*node, "no object could pass it");
      }
    }
    const Node* const score = file_.inherited(camera_, keys + ".min_score");
    if (const auto least = file_.number(score)) {
      if (*least < 1) made["min_score"] = *least;
      file_.remark(*score, *least < 1
                               ? "carried over, but another model gives the scores; lower it if things are missed"
                               : "left out: no object could pass it");
    }
    Output hidden = masks("objects.mask");
    for (Output& own : masks(keys + ".mask")) hidden.push_back(std::move(own));
    if (!hidden.empty()) made["masks"] = std::move(hidden);
    return made;
  }

 private:
  /// Before Frigate 0.9 it stood beside `detect`.
  double side(const std::string& name) {
    const Node* const node = file_.inherited(camera_, "detect." + name);
    return file_.number(node != nullptr ? node : node_at(&camera_, name)).value_or(0);
  }

  /// Frigate's default size differs between its versions, and a mask in the wrong place would hide people.
  bool can_scale(const Node& pixels) {
    if (width_ > 0 && height_ > 0) return true;
    file_.leave_out(pixels, formatted("it is in pixels, and camera \"{}\" has no detect.width and detect.height; add "
                                      "those, and import again",
                                      camera_.key));
    return false;
  }

  /// From "x,y,x,y", or from a list of "x,y". Null if it cannot be used.
  Output polygon(const Node& node) {
    std::vector<double> numbers;
    for (const std::string& text : file_.words(&node)) {
      for (const auto part : std::views::split(text, ',')) {
        const std::string_view spelled = trim(std::string_view(part));
        if (spelled.empty() || spelled == "poly") continue;
        const auto number = number_in(spelled);
        if (!number) return unusable(node, "it holds something that is not a number");
        numbers.push_back(*number);
      }
    }
    if (numbers.empty()) return {};
    if (numbers.size() % 2 != 0) return unusable(node, "its last point has only one number");
    // Frigate's editor leaves fractions a little outside the picture.
    const bool in_pixels = std::ranges::max(numbers) >= 2;
    if (in_pixels && !can_scale(node)) return {};
    const auto fraction = [&](double value, double whole) {
      return rounded(std::clamp(in_pixels ? value / whole : value, 0.0, 1.0), 5);
    };
    Output points = Output::array();
    for (std::size_t index = 0; index < numbers.size(); index += 2)
      points.push_back({fraction(numbers[index], width_), fraction(numbers[index + 1], height_)});
    try {
      Node checked = to_node(nlohmann::json::array({points}));
      Reading reading;
      std::vector<Polygon> read;
      declare_masks(read).read(Field(checked, reading));
    } catch (const Refusal& refusal) {
      return unusable(node, refusal.what());
    }
    return points;
  }

  Output unusable(const Node& node, const std::string& why) {
    file_.leave_out(node, why);
    return {};
  }

  Document& file_;
  const Node& camera_;
  const double width_;  ///< Zero if the file does not say.
  const double height_;
};

}  // namespace

void carry_scene(Document& file, const Node& from, Output& camera) {
  SceneReader scene(file, from);
  const Node* const track = file.inherited(from, "objects.track");
  std::vector<std::string> labels = scene.known_labels(track);
  if (labels.empty() && track != nullptr)
    file.remark(*track, "it names nothing that the model knows, so people are tracked");
  if (labels.empty()) labels = {"person"};
  camera["labels"] = labels;
  if (Output zones = scene.zones(labels); !zones.empty()) camera["zones"] = std::move(zones);
  for (const std::string& label : labels) {
    if (Output filter = scene.filter(label); !filter.empty()) camera["objects"][label] = std::move(filter);
  }
  if (Output masks = scene.masks("motion.mask"); !masks.empty()) camera["motion"]["masks"] = std::move(masks);
  if (file.flag(file.inherited(from, "detect.enabled")) == false) {
    for (const char* loop : {"region", "sweep"}) camera["detector"][loop]["enabled"] = false;
  }
}

}  // namespace watchword::config::frigate
