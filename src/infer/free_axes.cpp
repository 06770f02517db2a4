#include "infer/free_axes.hpp"

#include <google/protobuf/unknown_field_set.h>

#include <functional>
#include <span>
#include <stdexcept>

#include "base/format.hpp"

namespace watchword::infer {
namespace {

using ProtoMessage = google::protobuf::UnknownFieldSet;
using ProtoField = google::protobuf::UnknownField;

// Field numbers from onnx.proto.
constexpr int model_graph = 7;
constexpr int graph_input = 11;
constexpr int graph_output = 12;
constexpr int graph_value_info = 13;
constexpr int value_name = 1;
constexpr std::array value_to_dimensions{2, 1, 2, 1};  // type, tensor_type, shape, dim
constexpr int dimension_symbol = 2;

using ProtoEdit = std::function<void(ProtoMessage&)>;

bool is_nested(const ProtoField& field, int number) {
  return field.number() == number && field.type() == ProtoField::TYPE_LENGTH_DELIMITED;
}

std::string edit_encoded(std::string_view bytes, const ProtoEdit& edit) {
  ProtoMessage message;
  if (!message.ParseFromString(bytes)) throw std::invalid_argument("a part of it cannot be parsed");
  edit(message);
  std::string edited;
  message.SerializeToString(&edited);
  return edited;
}

/// Applies `edit` to each message that the field numbers in `path` lead to.
void edit_nested(ProtoMessage& message, std::span<const int> path, const ProtoEdit& edit) {
  if (path.empty()) return edit(message);
  const auto descend = [&](ProtoMessage& inner) { edit_nested(inner, path.subspan(1), edit); };
  for (int index = 0; index < message.field_count(); ++index) {
    ProtoField& field = *message.mutable_field(index);
    if (is_nested(field, path.front())) field.set_length_delimited(edit_encoded(field.length_delimited(), descend));
  }
}

void free_port(ProtoMessage& port, const FreeAxes& axes) {
  auto wanted = axes.end();
  for (int index = 0; index < port.field_count(); ++index) {
    if (is_nested(port.field(index), value_name)) wanted = axes.find(port.field(index).length_delimited());
  }
  if (wanted == axes.end()) return;

  int axis = -1;
  edit_nested(port, value_to_dimensions, [&](ProtoMessage& dimension) {
    if (!wanted->second.contains(++axis)) return;
    // Not a temporary: Clang cannot link to the overload for those in a library that GCC built.
    const std::string symbol = formatted("{}_{}", wanted->first, axis);
    dimension.Clear();
    dimension.AddLengthDelimited(dimension_symbol, symbol);
  });
}

void free_graph(ProtoMessage& graph, const FreeAxes& axes) {
  graph.DeleteByNumber(graph_value_info);
  for (const int ports : {graph_input, graph_output}) {
    edit_nested(graph, std::array{ports}, [&](ProtoMessage& port) { free_port(port, axes); });
  }
}

}  // namespace

Result<std::string> with_free_axes(std::string_view model, const FreeAxes& axes) try {
  return edit_encoded(model, [&](ProtoMessage& message) {
    edit_nested(message, std::array{model_graph}, [&](ProtoMessage& graph) { free_graph(graph, axes); });
  });
} catch (const std::invalid_argument& error) {
  return fail(Fault::invalid, "the model is damaged or is not ONNX: {}", error.what());
}

}  // namespace watchword::infer
