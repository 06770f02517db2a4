#pragma once

// Private to this module.

#include <memory>

#include "media/ffmpeg.hpp"

namespace watchword::media {

struct FreeInputContext {
  void operator()(AVIOContext* context) const {
    av_free(context->buffer);  // FFmpeg may have replaced the one that it was given.
    avio_context_free(&context);
  }
};

using InputContext = std::unique_ptr<AVIOContext, FreeInputContext>;

/// Lets FFmpeg read through functions of ours, which get `source` first. Without `seek`, it reads straight through.
inline InputContext make_input_context(void* source, int (*read)(void*, std::uint8_t*, int),
                                       std::int64_t (*seek)(void*, std::int64_t, int) = nullptr) {
  constexpr int buffer_size = 32 * 1024;
  auto* buffer = static_cast<unsigned char*>(av_malloc(buffer_size));
  if (buffer == nullptr) throw std::bad_alloc();
  InputContext context(avio_alloc_context(buffer, buffer_size, 0, source, read, nullptr, seek));
  if (!context) {
    av_free(buffer);
    throw std::bad_alloc();
  }
  return context;
}

}  // namespace watchword::media
