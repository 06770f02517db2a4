#include "media/file_bytes.hpp"

extern "C" {
#include <libavutil/intreadwrite.h>
}

#include <unistd.h>

#include <algorithm>

namespace watchword::media {
namespace {

bool chunk_overruns(std::uint32_t declared, std::int64_t file_size) {
  // Programs that write to a pipe cannot know the size, and put a number near 2 or 4 GiB in its place.
  const bool placeholder = declared >= 0x7E00'0000;
  return !placeholder && declared > file_size;
}

bool last_ogg_page_overruns(std::string_view tail) {
  constexpr std::size_t header = 27;
  const std::size_t start = tail.rfind(std::string_view("OggS\0", 5));
  if (start == std::string_view::npos) return false;
  const std::string_view page = tail.substr(start);
  if (page.size() < header) return true;
  const std::size_t parts = static_cast<std::uint8_t>(page[header - 1]);
  std::size_t length = header + parts;
  for (const char part : page.substr(header, parts)) length += static_cast<std::uint8_t>(part);
  return page.size() < length;
}

}  // namespace

FileBytes::FileBytes(int descriptor, std::stop_token stop)
    : descriptor_(descriptor), stop_(std::move(stop)), size_(lseek(descriptor, 0, SEEK_END)) {
  context_ = make_input_context(
      this,
      [](void* self, std::uint8_t* target, int count) { return static_cast<FileBytes*>(self)->read(target, count); },
      [](void* self, std::int64_t offset, int whence) { return static_cast<FileBytes*>(self)->seek(offset, whence); });
}

std::string FileBytes::peek(std::int64_t offset, std::size_t count) const {
  std::string bytes(count, '\0');
  bytes.resize(std::max<ssize_t>(pread(descriptor_, bytes.data(), count, offset), 0));
  return bytes;
}

bool FileBytes::ends_early() const {
  constexpr std::int64_t longest_ogg_page = 65'307;
  const std::string head = peek(0, 8);
  if (head.size() < 8) return false;
  if (head.starts_with("RIFF")) return chunk_overruns(AV_RL32(&head[4]), size_);
  if (head.starts_with("FORM")) return chunk_overruns(AV_RB32(&head[4]), size_);
  return head.starts_with("OggS") &&
         last_ogg_page_overruns(peek(std::max<std::int64_t>(size_ - longest_ogg_page, 0), longest_ogg_page));
}

int FileBytes::read(std::uint8_t* target, int count) {
  if (stop_.stop_requested()) return AVERROR_EXIT;
  if (position_ >= size_) return AVERROR_EOF;
  const ssize_t got = pread(descriptor_, target, count, position_);
  if (got <= 0) return got == 0 ? AVERROR_EOF : AVERROR(errno);
  position_ += got;
  return static_cast<int>(got);
}

std::int64_t FileBytes::seek(std::int64_t offset, int whence) {
  if (whence == AVSEEK_SIZE) return size_;
  // FFmpeg turns relative seeks into absolute ones, and asks for the end only where the size is not given.
  if (whence != SEEK_SET || offset < 0) return AVERROR(EINVAL);
  return position_ = offset;
}

}  // namespace watchword::media
