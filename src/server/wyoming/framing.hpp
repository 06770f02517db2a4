#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "base/error.hpp"

/// On the wire an event is a line of JSON, then `data_length` bytes of JSON, then `payload_length` bytes of anything.
namespace watchword::wyoming {

struct Event {
  std::string type;
  nlohmann::json data = nlohmann::json::object();  ///< Always an object.
  std::string payload;

  bool operator==(const Event&) const = default;
};

std::string encode(const Event& event);

/// Cuts bytes into events. A length past its limit is refused before the bytes come. After a failure it is of no use.
class Decoder {
 public:
  static constexpr std::size_t max_header_bytes = 64 << 10;
  static constexpr std::size_t max_data_bytes = 1 << 20;
  static constexpr std::size_t max_payload_bytes = 16 << 20;
  static constexpr int max_depth = 32;

  void append(std::string_view bytes);

  /// Empty until more bytes have come.
  Result<std::optional<Event>> next();

  std::size_t unread_bytes() const { return buffer_.size() - start_; }

 private:
  struct Header {
    Event event;
    std::size_t data_bytes = 0;
    std::size_t payload_bytes = 0;
  };

  static Result<Header> parse_header(std::string_view line);
  std::string_view take(std::size_t count);

  std::string buffer_;
  std::size_t start_ = 0;
  std::optional<Header> header_;
};

}  // namespace watchword::wyoming
