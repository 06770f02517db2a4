#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "base/error.hpp"

namespace watchword::infer {

/// A model file's content, read from disk as it is touched. Copies share the mapping.
class MappedFile {
 public:
  static Result<MappedFile> open(const std::filesystem::path& file);

  std::string_view bytes() const { return {data_.get(), size_}; }

  /// Gives back the memory of what has been read. The content stays readable.
  void release_pages() const;

 private:
  std::shared_ptr<char> data_;
  std::size_t size_ = 0;
};

}  // namespace watchword::infer
