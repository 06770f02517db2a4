#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "infer/tensor.hpp"

namespace watchword::infer {

/// Keeps one model's weights on disk in the form that its graphs take, so that the next start only maps them. It is a
/// cache: what cannot be written, or is not found whole, is made again. Safe on many threads and processes.
class PreparedWeights {
 public:
  /// Less than this is never left free on the disk, which may hold footage too.
  static constexpr std::uintmax_t spared_bytes = 5'000'000'000;

  struct Part {
    ElementType type;
    Shape shape;
  };

  /// Keeps nothing.
  PreparedWeights() = default;

  /// Files that were written under another `stamp` are out of date.
  PreparedWeights(std::filesystem::path folder, std::uint64_t stamp, std::uintmax_t spared = spared_bytes)
      : folder_(std::move(folder)), stamp_(stamp), spared_(spared) {}

  std::optional<std::vector<Tensor>> find(const std::string& name, std::span<const Part> parts) const;
  void keep(const std::string& name, std::span<const Tensor> tensors) const;

 private:
  std::filesystem::path folder_;
  std::uint64_t stamp_ = 0;
  std::uintmax_t spared_ = 0;
};

}  // namespace watchword::infer
