#include "infer/mapped_file.hpp"

#include <sys/mman.h>

#include "infer/file_handle.hpp"
#include "infer/model_size.hpp"

namespace watchword::infer {

Result<MappedFile> MappedFile::open(const std::filesystem::path& file) {
  if (const auto fits = check_model_size(file, max_model_file_bytes); !fits) return std::unexpected(fits.error());
  std::error_code error;
  const std::size_t size = std::filesystem::file_size(file, error);
  if (error) return fail(Fault::not_found, "cannot read {}: {}", file.string(), error.message());
  MappedFile mapped;
  if (size == 0) return mapped;

  const FileHandle handle = open_file(file, "re");
  void* const data = handle ? mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(handle.get()), 0) : MAP_FAILED;
  if (data == MAP_FAILED) return fail(Fault::unavailable, "cannot read {}: {}", file.string(), last_system_error());
  mapped.data_ = {static_cast<char*>(data), [size](char* start) { munmap(start, size); }};
  mapped.size_ = size;
  return mapped;
}

void MappedFile::release_pages() const { madvise(data_.get(), size_, MADV_DONTNEED); }

}  // namespace watchword::infer
