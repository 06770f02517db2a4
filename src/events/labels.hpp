#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace watchword::events {

/// The label of a moving thing that has none of the wanted labels.
inline constexpr std::string_view unknown_label = "unknown";

/// COCO's 80 classes, in the order and spelling that YOLO models use.
inline constexpr std::string_view coco_names =
    "person,bicycle,car,motorcycle,airplane,bus,train,truck,boat,traffic light,fire hydrant,stop sign,"
    "parking meter,bench,bird,cat,dog,horse,sheep,cow,elephant,bear,zebra,giraffe,backpack,umbrella,handbag,tie,"
    "suitcase,frisbee,skis,snowboard,sports ball,kite,baseball bat,baseball glove,skateboard,surfboard,"
    "tennis racket,bottle,wine glass,cup,fork,knife,spoon,bowl,banana,apple,sandwich,orange,broccoli,carrot,"
    "hot dog,pizza,donut,cake,chair,couch,potted plant,bed,dining table,toilet,tv,laptop,mouse,remote,keyboard,"
    "cell phone,microwave,oven,toaster,sink,refrigerator,book,clock,vase,scissors,teddy bear,hair drier,toothbrush";

const std::vector<std::string>& coco_labels();

/// COCO's spelling for "Person" or "traffic_light"; any other name stays as it is. Both the settings' labels and a
/// model's pass through this, so they meet.
inline std::string standard_label(std::string_view name) {
  std::string plain = to_lower(name);
  std::ranges::replace_if(plain, [](char letter) { return letter == '_' || letter == '-'; }, ' ');
  const bool standard = !plain.contains(',') && ("," + std::string(coco_names) + ",").contains("," + plain + ",");
  return standard || plain == unknown_label ? plain : std::string(name);
}

/// The one of `known` that was most likely meant: "person" for "persn", and for "people".
std::optional<std::string> nearest_label(std::string_view label, std::span<const std::string> known);

/// The names in Ultralytics' metadata, which is a Python literal: {0: 'person', 1: "child's bike"}, or a list.
std::vector<std::string> parse_class_names(std::string_view literal);

/// Labels for a model that names none: COCO's if it has 80 classes, or else class_0, class_1 and so on.
std::vector<std::string> default_labels(int classes);

}  // namespace watchword::events
