#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace watchword {

/// Reads a multipart/form-data body (RFC 7578) piece by piece, and holds no more than one piece and one part's head.
class MultipartReader {
 public:
  static constexpr std::size_t max_head_bytes = std::size_t{8} << 10;
  static constexpr int max_parts = 2100;

  /// A failure of either ends the reading.
  struct Parts {
    std::function<Result<>(const std::string& name, const std::string& file_name)> begin;
    std::function<Result<>(std::string_view bytes)> append;
  };

  static Result<MultipartReader> create(std::string_view content_type, Parts parts);

  /// The body may be cut into pieces anywhere.
  Result<> feed(std::string_view piece);

  /// Fails unless the closing boundary has come.
  Result<> finish() const;

 private:
  enum class Place { preamble, head, content, end };

  MultipartReader(const std::string& boundary, Parts parts)
      : delimiter_("\r\n--" + boundary), parts_(std::move(parts)) {}

  /// These take what they can off the front of `rest`, and return whether they came to a new place.
  Result<bool> read_content(std::string_view& rest);
  Result<bool> read_head(std::string_view& rest);

  std::string delimiter_;
  Parts parts_;
  Place place_ = Place::preamble;
  int count_ = 0;
  std::string held_ = "\r\n";  ///< The first boundary has no line before it.
};

}  // namespace watchword
