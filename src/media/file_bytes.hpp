#pragma once

// Private to this module.

#include <stop_token>

#include "media/input_context.hpp"

namespace watchword::media {

/// An open file as FFmpeg's input. It has no name, so no extension can mislead and no path can be relative to it.
class FileBytes {
 public:
  /// After `stop`, reads fail.
  FileBytes(int descriptor, std::stop_token stop);
  FileBytes(const FileBytes&) = delete;
  FileBytes& operator=(const FileBytes&) = delete;

  AVIOContext* context() const { return context_.get(); }
  std::int64_t size() const { return size_; }

  /// Shorter where the file ends.
  std::string peek(std::int64_t offset, std::size_t count) const;

  /// For WAV, AIFF and Ogg, whose length FFmpeg takes from what is left of them: whether the file stops short of
  /// where its own framing says that it should.
  bool ends_early() const;

 private:
  int read(std::uint8_t* target, int count);
  std::int64_t seek(std::int64_t offset, int whence);

  int descriptor_;
  std::stop_token stop_;
  std::int64_t size_;
  std::int64_t position_ = 0;
  InputContext context_;
};

}  // namespace watchword::media
