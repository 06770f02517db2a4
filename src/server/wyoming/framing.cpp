#include "server/wyoming/framing.hpp"

namespace watchword::wyoming {
namespace {

Result<nlohmann::json> parse_object(std::string_view text, std::string_view what) {
  // Copying and writing JSON take stack for each level.
  bool too_deep = false;
  const auto keep = [&](int depth, nlohmann::json::parse_event_t, nlohmann::json&) {
    too_deep = too_deep || depth > Decoder::max_depth;
    return !too_deep;
  };
  nlohmann::json value = nlohmann::json::parse(text, keep, false);
  if (too_deep) return fail(Fault::too_large, "an event's {} may nest {} deep at most", what, Decoder::max_depth);
  if (!value.is_object()) return fail(Fault::invalid, "not the Wyoming protocol: an event's {} is a JSON object", what);
  return value;
}

Result<std::size_t> length_in(const nlohmann::json& value, std::string_view name, std::size_t limit) {
  if (value.is_null()) return 0;
  if (!value.is_number_unsigned()) return fail(Fault::invalid, "`{}` must be a count of bytes", name);
  if (value.get<std::size_t>() > limit) return fail(Fault::too_large, "`{}` may be {} MiB at most", name, limit >> 20);
  return value.get<std::size_t>();
}

}  // namespace

std::string encode(const Event& event) {
  const std::string data = event.data.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  nlohmann::json header{{"type", event.type}, {"data_length", data.size()}};
  if (!event.payload.empty()) header["payload_length"] = event.payload.size();
  return header.dump() + "\n" + data + event.payload;
}

void Decoder::append(std::string_view bytes) {
  buffer_.erase(0, std::exchange(start_, 0));
  buffer_ += bytes;
}

Result<std::optional<Event>> Decoder::next() {
  if (!header_) {
    const std::size_t length = std::string_view(buffer_).substr(start_).find('\n');
    if (std::min(length, unread_bytes()) > max_header_bytes) {
      return fail(Fault::too_large, "an event's first line may be {} KiB at most", max_header_bytes >> 10);
    }
    if (length == std::string_view::npos) return std::nullopt;
    Result<Header> header = parse_header(take(length + 1));
    if (!header) return std::unexpected(header.error());
    header_ = std::move(*header);
  }
  if (unread_bytes() < header_->data_bytes + header_->payload_bytes) return std::nullopt;

  Header header = *std::exchange(header_, std::nullopt);
  if (header.data_bytes > 0) {
    const Result<nlohmann::json> data = parse_object(take(header.data_bytes), "data");
    if (!data) return std::unexpected(data.error());
    header.event.data.update(*data);
  }
  header.event.payload = take(header.payload_bytes);
  return std::move(header.event);
}

Result<Decoder::Header> Decoder::parse_header(std::string_view line) {
  Result<nlohmann::json> parsed = parse_object(line, "first line");
  if (!parsed) return std::unexpected(parsed.error());
  nlohmann::json& fields = *parsed;
  if (!fields["type"].is_string()) return fail(Fault::invalid, "an event needs a `type`");
  if (fields["data"].is_null()) fields["data"] = nlohmann::json::object();
  if (!fields["data"].is_object()) return fail(Fault::invalid, "an event's `data` must be an object");

  const auto data_bytes = length_in(fields["data_length"], "data_length", max_data_bytes);
  if (!data_bytes) return std::unexpected(data_bytes.error());
  const auto payload_bytes = length_in(fields["payload_length"], "payload_length", max_payload_bytes);
  if (!payload_bytes) return std::unexpected(payload_bytes.error());
  return Header{{fields["type"].get<std::string>(), std::move(fields["data"])}, *data_bytes, *payload_bytes};
}

std::string_view Decoder::take(std::size_t count) {
  return std::string_view(buffer_).substr(std::exchange(start_, start_ + count), count);
}

}  // namespace watchword::wyoming
