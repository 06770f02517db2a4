#include "base/multipart.hpp"

#include <algorithm>
#include <ranges>

#include "base/text.hpp"

namespace watchword {
namespace {

/// From a header such as `form-data; name="file"`. Empty when it is absent.
std::string header_parameter(std::string_view header, std::string_view wanted) {
  while (header.contains(';')) {
    header.remove_prefix(header.find(';') + 1);
    const auto equals = header.find_first_of("=;");
    if (equals == std::string_view::npos || header[equals] == ';') continue;
    const std::string name = to_lower(trim(header.substr(0, equals)));
    header = trim(header.substr(equals + 1));
    const bool quoted = header.starts_with('"');
    if (quoted) header.remove_prefix(1);
    const std::string_view value = header.substr(0, header.find(quoted ? '"' : ';'));
    if (name == wanted) return std::string(trim(value));
    header.remove_prefix(value.size());
  }
  return {};
}

std::string disposition(std::string_view head, std::string_view parameter) {
  for (const auto range : std::views::split(head, '\n')) {
    const std::string_view line(range);
    if (to_lower(line).starts_with("content-disposition:")) return header_parameter(line, parameter);
  }
  return {};
}

}  // namespace

Result<MultipartReader> MultipartReader::create(std::string_view content_type, Parts parts) {
  constexpr std::size_t max_boundary_bytes = 200;
  if (!to_lower(trim(content_type)).starts_with("multipart/form-data")) {
    return fail(Fault::invalid, "the body must be multipart/form-data, as from curl -F file=@speech.wav");
  }
  const std::string boundary = header_parameter(content_type, "boundary");
  if (boundary.empty() || boundary.size() > max_boundary_bytes) {
    return fail(Fault::invalid, "Content-Type names no usable boundary; leave that header to the HTTP library");
  }
  return MultipartReader(boundary, std::move(parts));
}

Result<> MultipartReader::feed(std::string_view piece) {
  held_ += piece;
  std::string_view rest = held_;
  while (place_ != Place::end) {
    const Result<bool> moved = place_ == Place::head ? read_head(rest) : read_content(rest);
    if (!moved) return std::unexpected(moved.error());
    if (!*moved) break;
  }
  held_ = place_ == Place::end ? std::string() : std::string(rest);
  return {};
}

Result<> MultipartReader::finish() const {
  if (place_ == Place::end) return {};
  return fail(Fault::invalid, "the multipart body ends before its closing boundary");
}

Result<bool> MultipartReader::read_content(std::string_view& rest) {
  const auto found = rest.find(delimiter_);
  const bool whole = found != std::string_view::npos;
  // The last bytes may be the start of a delimiter.
  const std::size_t length = whole ? found : rest.size() - std::min(rest.size(), delimiter_.size() - 1);
  if (place_ == Place::content && length > 0) {
    if (auto taken = parts_.append(rest.substr(0, length)); !taken) return std::unexpected(taken.error());
  }
  rest.remove_prefix(length + (whole ? delimiter_.size() : 0));
  if (whole) place_ = Place::head;
  return whole;
}

Result<bool> MultipartReader::read_head(std::string_view& rest) {
  if (rest.starts_with("--")) {
    place_ = Place::end;
    return true;
  }
  constexpr std::string_view blank_line = "\r\n\r\n";
  const auto length = rest.substr(0, max_head_bytes).find(blank_line);
  if (length == std::string_view::npos) {
    if (rest.size() < max_head_bytes) return false;
    return fail(Fault::invalid, "a part's headers may be {} KiB at most", max_head_bytes >> 10);
  }
  if (++count_ > max_parts) return fail(Fault::invalid, "a form may have {} parts at most", max_parts);
  const std::string name = disposition(rest.substr(0, length), "name");
  const std::string file_name = disposition(rest.substr(0, length), "filename");
  if (name.empty()) return fail(Fault::invalid, "a part of the form has no name in its Content-Disposition");
  rest.remove_prefix(length + blank_line.size());
  place_ = Place::content;
  return parts_.begin(name, file_name).transform([] { return true; });
}

}  // namespace watchword
