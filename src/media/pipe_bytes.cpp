#include "media/pipe_bytes.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>

extern "C" {
#include <libavutil/intreadwrite.h>
}

namespace watchword::media {

PipeBytes::PipeBytes(int descriptor, std::string head, std::stop_token stop)
    : descriptor_(descriptor), head_(std::move(head)), stop_(std::move(stop)) {
  context_ = make_input_context(this, [](void* self, std::uint8_t* target, int count) {
    return static_cast<PipeBytes*>(self)->read(target, count);
  });
}

void PipeBytes::begin_header() {
  constexpr std::size_t longest_header = 65'536;
  const auto has = [this](std::size_t size) {
    while (head_.size() < size) {
      if (size > longest_header || !extend_head()) return false;
    }
    return true;
  };
  if (!has(12) || !head_.starts_with("RIFF") || head_.substr(8, 4) != "WAVE") return;
  // With some samples after the header, since FFmpeg takes a WAV file with none for damaged.
  for (std::size_t chunk = 12; !only_head_ && has(chunk + 64);) {
    only_head_ = head_.substr(chunk, 4) == "data";
    const std::size_t size = AV_RL32(&head_[chunk + 4]);
    chunk += 8 + size + size % 2;
  }
}

void PipeBytes::end_header() {
  if (std::exchange(only_head_, false)) context_->eof_reached = 0;
}

bool PipeBytes::extend_head() {
  std::array<char, 4096> piece{};
  const int count = wait_and_read(piece.data(), piece.size());
  head_.append(piece.data(), std::max(count, 0));
  return count > 0;
}

int PipeBytes::read(std::uint8_t* target, int count) {
  if (taken_ == head_.size()) return only_head_ ? AVERROR_EOF : wait_and_read(target, count);
  const std::size_t copied = head_.copy(reinterpret_cast<char*>(target), count, taken_);
  taken_ += copied;
  return static_cast<int>(copied);
}

int PipeBytes::wait_and_read(void* target, std::size_t count) {
  constexpr int patience_ms = 100;
  while (!stop_.stop_requested()) {
    pollfd wanted{descriptor_, POLLIN, 0};
    const int ready = poll(&wanted, 1, patience_ms);
    if (ready == 0) continue;
    const ssize_t got = ready < 0 ? -1 : ::read(descriptor_, target, count);
    if (got >= 0) return got == 0 ? AVERROR_EOF : static_cast<int>(got);
    if (errno != EINTR && errno != EAGAIN) return AVERROR(errno);
  }
  return AVERROR_EXIT;
}

}  // namespace watchword::media
