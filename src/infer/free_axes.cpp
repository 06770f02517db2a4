#include "infer/free_axes.hpp"

#include <algorithm>
#include <functional>
#include <span>
#include <stdexcept>
#include <vector>

#include "base/format.hpp"

namespace watchword::infer {
namespace {

// Field numbers from onnx.proto.
constexpr int model_graph = 7;
constexpr int graph_input = 11;
constexpr int graph_output = 12;
constexpr int graph_value_info = 13;
constexpr int value_name = 1;
constexpr std::array value_to_shape{2, 1, 2};  // type, tensor_type, shape
constexpr int shape_dimension = 1;
constexpr int dimension_symbol = 2;

enum WireType { wire_varint = 0, wire_fixed64 = 1, wire_bytes = 2, wire_fixed32 = 5 };

struct ProtoField {
  std::uint64_t number = 0;
  std::string_view content;  ///< Of a string or a nested message.
  std::string_view encoded;  ///< The whole field, with its tag.
};

std::string_view take_bytes(std::string_view& rest, std::uint64_t count) {
  if (count > rest.size()) throw std::invalid_argument("it ends in the middle of a field");
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(count);
  return taken;
}

std::uint64_t take_varint(std::string_view& rest) {
  std::uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<std::uint8_t>(take_bytes(rest, 1).front());
    value |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return value;
  }
  throw std::invalid_argument("a number is too long");
}

std::vector<ProtoField> proto_fields(std::string_view message) {
  std::vector<ProtoField> fields;
  while (!message.empty()) {
    const std::string_view start = message;
    const std::uint64_t tag = take_varint(message);
    std::string_view content;
    switch (tag & 7) {
      case wire_varint:
        take_varint(message);
        break;
      case wire_fixed64:
        take_bytes(message, 8);
        break;
      case wire_bytes:
        content = take_bytes(message, take_varint(message));
        break;
      case wire_fixed32:
        take_bytes(message, 4);
        break;
      default:
        throw std::invalid_argument("a field has an unknown type");
    }
    fields.push_back({tag >> 3, content, start.substr(0, start.size() - message.size())});
  }
  return fields;
}

std::string encode_varint(std::uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

std::string encode_field(std::uint64_t number, std::string_view content) {
  return (encode_varint(number << 3 | wire_bytes) + encode_varint(content.size())).append(content);
}

using ProtoEdit = std::function<std::string(std::string_view)>;

/// Applies `edit` to each message that the field numbers in `path` lead to.
std::string edit_nested(std::string_view message, std::span<const int> path, const ProtoEdit& edit) {
  if (path.empty()) return edit(message);
  std::string edited;
  for (const ProtoField& field : proto_fields(message)) {
    if (std::cmp_equal(field.number, path.front())) {
      edited += encode_field(field.number, edit_nested(field.content, path.subspan(1), edit));
    } else {
      edited += field.encoded;
    }
  }
  return edited;
}

std::string free_port(std::string_view port, const FreeAxes& axes) {
  const auto fields = proto_fields(port);
  const auto name = std::ranges::find(fields, value_name, &ProtoField::number);
  const auto wanted = name == fields.end() ? axes.end() : axes.find(name->content);
  if (wanted == axes.end()) return std::string(port);

  return edit_nested(port, value_to_shape, [&](std::string_view shape) {
    int axis = -1;
    return edit_nested(shape, std::array{shape_dimension}, [&](std::string_view dimension) {
      if (!wanted->second.contains(++axis)) return std::string(dimension);
      return encode_field(dimension_symbol, formatted("{}_{}", wanted->first, axis));
    });
  });
}

std::string free_graph(std::string_view graph, const FreeAxes& axes) {
  std::string edited;
  edited.reserve(graph.size());
  for (const ProtoField& field : proto_fields(graph)) {
    if (field.number == graph_input || field.number == graph_output) {
      edited += encode_field(field.number, free_port(field.content, axes));
    } else if (field.number != graph_value_info) {
      edited += field.encoded;
    }
  }
  return edited;
}

}  // namespace

Result<std::string> with_free_axes(std::string_view model, const FreeAxes& axes) try {
  return edit_nested(model, std::array{model_graph}, [&](std::string_view graph) { return free_graph(graph, axes); });
} catch (const std::invalid_argument& error) {
  return fail(Fault::invalid, "the model is damaged or is not ONNX: {}", error.what());
}

}  // namespace watchword::infer
