#pragma once

// Private to this module.

#include <stop_token>

#include "media/input_context.hpp"

namespace watchword::media {

/// A pipe as FFmpeg's input. A read gives what has come, and waits only if that is nothing.
class PipeBytes {
 public:
  /// `head` was already read from it. After `stop`, reads fail.
  PipeBytes(int descriptor, std::string head, std::stop_token stop);
  PipeBytes(const PipeBytes&) = delete;
  PipeBytes& operator=(const PipeBytes&) = delete;

  AVIOContext* context() const { return context_.get(); }

  /// FFmpeg reads 64 KiB, which may be seconds, past a WAV header to look for other formats. Between these two calls,
  /// a WAV stream seems to end with what came with its header.
  void begin_header();
  void end_header();

 private:
  int read(std::uint8_t* target, int count);
  int wait_and_read(void* target, std::size_t count);
  bool extend_head();

  int descriptor_;
  std::string head_;
  std::size_t taken_ = 0;  ///< Of the head.
  bool only_head_ = false;
  std::stop_token stop_;
  InputContext context_;
};

}  // namespace watchword::media
