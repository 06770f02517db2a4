#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace watchword::vision {

/// COCO's 80 classes, in the order and spelling that YOLO models use.
const std::vector<std::string>& coco_labels();

/// The names in Ultralytics' metadata, which is a Python literal: {0: 'person', 1: "child's bike"}, or a list.
std::vector<std::string> parse_class_names(std::string_view literal);

/// Labels for a model that names none: COCO's if it has 80 classes, or else class_0, class_1 and so on.
std::vector<std::string> default_labels(int classes);

}  // namespace watchword::vision
