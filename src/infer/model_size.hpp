#pragma once

#include <cstdint>
#include <filesystem>

#include "base/error.hpp"

namespace watchword::infer {

inline constexpr std::uint64_t max_model_file_bytes = 16'000'000'000;
inline constexpr std::uint64_t max_onnx_bytes = 2'000'000'000;  ///< Protobuf reads little more than this.

/// A file that cannot be read passes, for its reader to say why.
inline Result<> check_model_size(const std::filesystem::path& file, std::uint64_t most) {
  std::error_code error;
  const std::uint64_t size = std::filesystem::file_size(file, error);
  if (error || size <= most) return {};
  return fail(Fault::too_large, "{} is past the limit of {} GB for such a model's file; use a smaller model",
              file.string(), most / 1'000'000'000);
}

}  // namespace watchword::infer
