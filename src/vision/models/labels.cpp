#include "vision/models/labels.hpp"

#include <ranges>

namespace watchword::vision {

const std::vector<std::string>& coco_labels() {
  static constexpr std::string_view names =
      "person,bicycle,car,motorcycle,airplane,bus,train,truck,boat,traffic light,fire hydrant,stop sign,"
      "parking meter,bench,bird,cat,dog,horse,sheep,cow,elephant,bear,zebra,giraffe,backpack,umbrella,handbag,tie,"
      "suitcase,frisbee,skis,snowboard,sports ball,kite,baseball bat,baseball glove,skateboard,surfboard,"
      "tennis racket,bottle,wine glass,cup,fork,knife,spoon,bowl,banana,apple,sandwich,orange,broccoli,carrot,"
      "hot dog,pizza,donut,cake,chair,couch,potted plant,bed,dining table,toilet,tv,laptop,mouse,remote,keyboard,"
      "cell phone,microwave,oven,toaster,sink,refrigerator,book,clock,vase,scissors,teddy bear,hair drier,toothbrush";
  static const auto labels = names | std::views::split(',') | std::ranges::to<std::vector<std::string>>();
  return labels;
}

std::vector<std::string> parse_class_names(std::string_view literal) {
  std::vector<std::string> names;
  for (std::size_t at = 0; at < literal.size(); ++at) {
    const char quote = literal[at];
    if (quote != '\'' && quote != '"') continue;
    std::string text;
    for (++at; at < literal.size() && literal[at] != quote; ++at) {
      if (literal[at] == '\\' && at + 1 < literal.size()) ++at;
      text += literal[at];
    }
    const bool is_key = at + 1 < literal.size() && literal[at + 1] == ':';
    if (!is_key) names.push_back(std::move(text));
  }
  return names;
}

std::vector<std::string> default_labels(int classes) {
  if (classes == std::ssize(coco_labels())) return coco_labels();
  std::vector<std::string> labels(classes);
  for (int index = 0; index < classes; ++index) labels[index] = "class_" + std::to_string(index);
  return labels;
}

}  // namespace watchword::vision
