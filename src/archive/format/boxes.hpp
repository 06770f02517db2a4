#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

/// The boxes that MP4 is made of (ISO/IEC 14496-12): a size, four letters, and a body. Numbers are big-endian.
namespace watchword::archive {

inline constexpr std::size_t box_head_bytes = 8;

/// The first word of a box that has 64-bit times, and no flags.
inline constexpr std::uint64_t version_one = 1 << 24;

/// In 16.16 fixed point.
inline constexpr std::uint64_t fixed_one = 1 << 16;

struct Malformed : std::runtime_error {
  Malformed() : std::runtime_error("a recording is damaged") {}
};

/// Takes fields off the front of some bytes. Throws Malformed at their end.
class Fields {
 public:
  explicit Fields(std::string_view bytes) : rest_(bytes) {}

  std::string_view bytes(std::size_t count) {
    if (count > rest_.size()) throw Malformed();
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::uint64_t number(std::size_t width) {
    std::uint64_t value = 0;
    for (const char byte : bytes(width)) value = value << 8 | static_cast<unsigned char>(byte);
    return value;
  }

  std::uint32_t word() { return static_cast<std::uint32_t>(number(4)); }
  std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

/// The bodies of the boxes of one type among `boxes`.
inline std::vector<std::string_view> bodies_of(std::string_view boxes, std::string_view type) {
  std::vector<std::string_view> found;
  for (Fields fields(boxes); !fields.rest().empty();) {
    const std::uint32_t size = fields.word();
    const bool wanted = fields.bytes(4) == type;
    const std::string_view body = fields.bytes(size - box_head_bytes);
    if (wanted) found.push_back(body);
  }
  return found;
}

/// Goes down through the first box of each type.
inline std::string_view body_at(std::string_view boxes, std::initializer_list<std::string_view> path) {
  for (const std::string_view type : path) {
    const auto found = bodies_of(boxes, type);
    if (found.empty()) throw Malformed();
    boxes = found.front();
  }
  return boxes;
}

inline std::string big_endian(std::uint64_t value, std::size_t width) {
  std::string bytes(width, '\0');
  for (; width > 0; value >>= 8) bytes[--width] = static_cast<char>(value);
  return bytes;
}

inline std::string words(std::initializer_list<std::uint64_t> values) {
  std::string bytes;
  for (const std::uint64_t value : values) bytes += big_endian(value, 4);
  return bytes;
}

inline std::string box(std::string_view type, std::string_view body) {
  return big_endian(box_head_bytes + body.size(), 4).append(type).append(body);
}

}  // namespace watchword::archive
