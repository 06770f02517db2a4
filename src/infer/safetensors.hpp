#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "infer/mapped_file.hpp"
#include "infer/tensor.hpp"

namespace watchword::infer {

/// The weights in a .safetensors file. Nothing in the file is trusted, and a tensor is read only when asked for.
class Safetensors {
 public:
  static Result<Safetensors> open(const std::filesystem::path& file);

  bool contains(const std::string& name) const { return entries_.contains(name); }

  /// A float32, float16 or bfloat16 tensor, as float32. It is an error if its shape is not `shape`.
  Result<std::vector<float>> read(const std::string& name, const Shape& shape) const;

 private:
  struct Entry {
    std::string type;
    Shape shape;
    std::string_view bytes;
  };

  std::string path_;
  MappedFile file_;
  std::map<std::string, Entry> entries_;
};

}  // namespace watchword::infer
