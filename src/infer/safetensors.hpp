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

  /// The weights in a Hugging Face folder: model.safetensors, or the shards that model.safetensors.index.json names.
  static Result<Safetensors> open_folder(const std::filesystem::path& folder);

  /// The names of the files that an index refers to, each once. All lie beside it.
  static Result<std::vector<std::string>> shards(const std::filesystem::path& index);

  /// It changes when any of the files does.
  std::uint64_t stamp() const { return stamp_; }

  bool contains(const std::string& name) const { return entries_.contains(name); }

  /// A float32, float16 or bfloat16 tensor, as float32. It is an error if its shape is not `shape`.
  Result<std::vector<float>> read(const std::string& name, const Shape& shape) const;

 private:
  struct Entry {
    std::string type;
    Shape shape;
    std::string_view bytes;
    MappedFile file;
  };

  std::string path_;
  std::uint64_t stamp_ = 0;
  std::map<std::string, Entry> entries_;
};

}  // namespace watchword::infer
