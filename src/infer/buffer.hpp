#pragma once

#include <cstddef>
#include <memory>

#include "infer/tensor.hpp"

namespace watchword::infer {

/// Where one output of a model is to be written.
struct Destination {
  Shape shape;
  void* data = nullptr;
  ElementType type = ElementType::float32;
  Device device = Device::cpu;
};

/// Elements that one run of a model writes and later ones read, which may lie in a GPU's memory. Copies share them.
class Buffer {
 public:
  /// Zeros, in main memory.
  explicit Buffer(std::size_t count, ElementType type = ElementType::float32)
      : Buffer(count, type, Device::cpu, std::make_shared<float[]>((count * element_bytes(type) + 3) / 4)) {}

  Buffer(std::size_t count, ElementType type, Device device, std::shared_ptr<void> data)
      : count_(count), type_(type), device_(device), data_(std::move(data)) {}

  std::int64_t size() const { return static_cast<std::int64_t>(count_); }

  /// Only for float32 in main memory.
  float* floats() const { return static_cast<float*>(data_.get()); }

  Tensor view(Shape shape, std::size_t first = 0) const {
    return {type_, std::move(shape), {data_, at(first)}, device_};
  }

  Destination destination(Shape shape, std::size_t first = 0) const {
    return {std::move(shape), at(first), type_, device_};
  }

 private:
  void* at(std::size_t index) const { return static_cast<std::byte*>(data_.get()) + index * element_bytes(type_); }

  std::size_t count_;
  ElementType type_;
  Device device_;
  std::shared_ptr<void> data_;
};

}  // namespace watchword::infer
