#include <algorithm>

#include "base/format.hpp"
#include "config/keys/keys.hpp"
#include "config/limits.hpp"
#include "events/labels.hpp"

namespace watchword::config {
namespace {

Value declare_object_filter(ObjectFilter& filter) {
  Value keys = as::map({
      {"min_area", as::fraction(filter.min_area), "The box must cover this fraction of the picture."},
      {"max_area", as::fraction(filter.max_area), "The box may cover this fraction of the picture at most."},
      {"min_score", as::fraction(filter.min_score),
       "The model must be this sure. A weaker detection neither starts a track nor continues one."},
      {"max_score", as::fraction(filter.max_score), "The model may be this sure at most."},
      {"masks", declare_masks(filter.masks),
       "A detection is dropped if the middle of its box's bottom edge is in one of these polygons."},
  });
  return std::move(keys).then([&filter](const Field& field) {
    if (filter.min_area >= filter.max_area) field.refuse("min_area must be below max_area, or nothing would fit");
    if (filter.min_score >= filter.max_score) field.refuse("min_score must be below max_score, or nothing would fit");
  });
}

Box read_box(const Field& field) {
  const auto numbers = field.list(4, "[0.4, 0.2, 0.1, 0.3]");
  if (numbers.size() != 4) field.refuse("a box needs four numbers: its left, top, width and height");
  const auto at = [&](std::size_t index) { return static_cast<float>(numbers[index].number(0, 1)); };
  const Box box{at(0), at(1), at(2), at(3)};
  if (box.area() <= 0) field.refuse("the box has no area; give its left, top, width and height");
  return box;
}

Value declare_dismissal(Dismissal& dismissal) {
  const auto read_label = [](const Field& field) { return field.respell(events::standard_label(field.text())); };
  Value box = as::list(4, 4, {.kind = Value::Kind::number, .most = 1}).read_by([&dismissal](const Field& field) {
    dismissal.box = read_box(field);
  });
  return as::map({
      {"label", as::text(dismissal.label, read_label), "The model wrongly gives the thing this label.",
       trait::required},
      {"box", std::move(box), "Give the left, top, width and height, as an event does.", trait::required},
  });
}

}  // namespace

Value declare_objects(std::vector<ObjectFilter>& filters) {
  ObjectFilter each;
  const auto read = [&filters](const Field& entry) {
    const std::string label = entry.rename(events::standard_label(entry.name()));
    if (std::ranges::contains(filters, label, &ObjectFilter::label))
      entry.refuse(formatted("\"{}\" has two entries; join them under that spelling", label));
    declare_object_filter(filters.emplace_back(label)).read(entry);
  };
  const auto sort = [&filters](const Field&) { std::ranges::sort(filters, {}, &ObjectFilter::label); };
  return as::named(limits::shapes, declare_object_filter(each).called("ObjectFilter"), read).then(sort);
}

Value declare_dismissed(std::vector<Dismissal>& dismissed) {
  Dismissal each;
  return as::list(0, limits::shapes, declare_dismissal(each).called("Dismissal"))
      .read_by([&dismissed](const Field& field) {
        for (const Field& item : field.list(limits::shapes, "[{label: person, box: [0.4, 0.2, 0.1, 0.3]}]"))
          declare_dismissal(dismissed.emplace_back()).read(item);
      });
}

}  // namespace watchword::config
