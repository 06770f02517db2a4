#include "infer/prepared_weights.hpp"

#include <unistd.h>

#include <cstring>
#include <fstream>

#include "base/format.hpp"
#include "infer/mapped_file.hpp"

namespace watchword::infer {
namespace {

/// Raise it with any change to how weights are prepared.
constexpr std::uint64_t preparation_version = 1;

/// A file is a checksum and then the tensors, each padded to a multiple of this.
constexpr std::size_t part_alignment = 64;

std::size_t padded_size(std::size_t bytes) { return (bytes + part_alignment - 1) / part_alignment * part_alignment; }

std::string_view content_of(const Tensor& tensor) {
  return {static_cast<const char*>(tensor.data()), element_count(tensor.shape()) * element_bytes(tensor.type())};
}

/// Files are not synced, so this is what tells one that a power cut has left with holes.
std::uint64_t checksum_of(std::span<const Tensor> tensors, std::uint64_t stamp) {
  std::uint64_t sum = stamp + preparation_version;
  for (const Tensor& tensor : tensors) sum = 31 * sum + std::hash<std::string_view>()(content_of(tensor));
  return sum;
}

}  // namespace

std::optional<std::vector<Tensor>> PreparedWeights::find(const std::string& name, std::span<const Part> parts) const {
  if (folder_.empty()) return std::nullopt;
  const auto opened = MappedFile::open(folder_ / name);
  if (!opened) return std::nullopt;
  const auto file = std::make_shared<const MappedFile>(*opened);
  std::vector<Tensor> tensors;
  std::size_t offset = part_alignment;
  for (const auto& [type, shape] : parts) {
    const std::size_t start = std::exchange(offset, offset + padded_size(element_count(shape) * element_bytes(type)));
    if (offset > file->bytes().size()) return std::nullopt;
    tensors.emplace_back(type, shape, std::shared_ptr<const void>(file, file->bytes().data() + start));
  }
  const std::uint64_t checksum = checksum_of(tensors, stamp_);
  if (std::memcmp(file->bytes().data(), &checksum, sizeof checksum) != 0) return std::nullopt;
  return tensors;
}

void PreparedWeights::keep(const std::string& name, std::span<const Tensor> tensors) const {
  if (folder_.empty()) return;
  std::error_code error;
  std::filesystem::create_directories(folder_, error);
  if (error || std::filesystem::space(folder_, error).available < spared_) return;

  const std::filesystem::path partial = folder_ / formatted("{}.{}.part", name, gettid());
  std::ofstream file(partial, std::ios::binary);
  const auto write = [&](std::string_view bytes) {
    file << bytes << std::string(padded_size(bytes.size()) - bytes.size(), '\0');
  };
  const std::uint64_t checksum = checksum_of(tensors, stamp_);
  write({reinterpret_cast<const char*>(&checksum), sizeof checksum});
  for (const Tensor& tensor : tensors) write(content_of(tensor));
  file.close();
  if (file) std::filesystem::rename(partial, folder_ / name, error);
  std::filesystem::remove(partial, error);
}

}  // namespace watchword::infer
