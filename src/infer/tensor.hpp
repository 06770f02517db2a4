#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "infer/device.hpp"

namespace watchword::infer {

enum class ElementType { float32, float16, int8, uint8, int16, int32, int64, other };

constexpr std::size_t element_bytes(ElementType type) {
  constexpr std::array<std::size_t, 8> bytes{4, 2, 1, 1, 2, 4, 8, 0};
  return bytes.at(std::to_underlying(type));
}

template <class T>
inline constexpr ElementType element_type_of = std::is_same_v<T, float>          ? ElementType::float32
                                               : std::is_same_v<T, _Float16>     ? ElementType::float16
                                               : std::is_same_v<T, std::int16_t> ? ElementType::int16
                                               : std::is_same_v<T, std::int8_t>  ? ElementType::int8
                                               : std::is_same_v<T, std::uint8_t> ? ElementType::uint8
                                               : std::is_same_v<T, std::int32_t> ? ElementType::int32
                                               : std::is_same_v<T, std::int64_t> ? ElementType::int64
                                                                                 : ElementType::other;

using Shape = std::vector<std::int64_t>;

/// In a declared shape, a length that is known only when the model runs.
inline constexpr std::int64_t any_length = -1;

inline std::size_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies<>());
}

/// For example "[1, 3, any, any]".
inline std::string shape_text(const Shape& shape) {
  std::string text;
  for (const std::int64_t length : shape) {
    text += (text.empty() ? "" : ", ") + (length == any_length ? "any" : std::to_string(length));
  }
  return "[" + text + "]";
}

/// A row-major array. Copies share the elements, which never change.
class Tensor {
 public:
  template <class T>
  Tensor(Shape shape, std::vector<T> values) : type_(element_type_of<T>), shape_(std::move(shape)) {
    static_assert(element_type_of<T> != ElementType::other);
    if (values.size() != element_count(shape_)) throw std::logic_error("a tensor's elements do not fill its shape");
    const auto owner = std::make_shared<const std::vector<T>>(std::move(values));
    data_ = {owner, owner->data()};
  }

  /// Elements that something else holds, for as long as `data` lives.
  Tensor(ElementType type, Shape shape, std::shared_ptr<const void> data, Device device = Device::cpu)
      : type_(type), shape_(std::move(shape)), data_(std::move(data)), device_(device) {}

  /// Elements that the caller keeps for as long as the tensor is in use.
  static Tensor view(Shape shape, const float* data) {
    return {ElementType::float32, std::move(shape), {std::shared_ptr<void>(), data}};
  }

  ElementType type() const { return type_; }
  const Shape& shape() const { return shape_; }
  const void* data() const { return data_.get(); }
  Device device() const { return device_; }

  template <class T = float>
  std::span<const T> values() const {
    if (type_ != element_type_of<T>) throw std::logic_error("a tensor was read as the wrong type");
    return {static_cast<const T*>(data()), element_count(shape_)};
  }

 private:
  ElementType type_;
  Shape shape_;
  std::shared_ptr<const void> data_;
  Device device_ = Device::cpu;
};

}  // namespace watchword::infer
