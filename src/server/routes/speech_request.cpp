#include "server/routes/speech_request.hpp"

#include <charconv>

#include "base/text.hpp"
#include "server/routes/replies.hpp"

namespace watchword::server {

Result<bool> flag_field(const Fields& fields, const std::string& name, bool absent) {
  const std::string text = to_lower(trim(field(fields, name)));
  if (text.empty()) return absent;
  if (text == "true" || text == "1") return true;
  if (text == "false" || text == "0") return false;
  return bad_field(name, "must be true or false");
}

Result<speech::Request> read_speech_request(const Fields& fields) {
  speech::Request request{.language = std::string(trim(field(fields, "language"))), .prompt = field(fields, "prompt")};
  if (!is_utf8(request.prompt)) return bad_field("prompt", "must be UTF-8 text");
  if (const std::string text(trim(field(fields, "temperature"))); !text.empty()) {
    const char* const end = std::to_address(text.end());
    const auto parsed = std::from_chars(text.data(), end, request.temperature);
    const bool in_range = request.temperature >= 0 && request.temperature <= 1;
    if (parsed.ec != std::errc() || parsed.ptr != end || !in_range) {
      return bad_field("temperature", "must be a number from 0 to 1");
    }
  }
  return request;
}

Result<speech::Urgency> read_urgency(const Request& request) {
  return speech::read_urgency(field(request.headers, "x-priority"), field(request.headers, "x-deadline-ms"),
                              request.caller.max_priority);
}

Result<media::PcmFormat> read_pcm_format(const Request& request) {
  using enum media::PcmFormat::Encoding;
  static const std::map<std::string, media::PcmFormat::Encoding> encodings{{"", s16},    {"u8", u8},   {"s16", s16},
                                                                           {"s24", s24}, {"s32", s32}, {"f32", f32}};
  const auto encoding = encodings.find(field(request.query, "encoding"));
  if (encoding == encodings.end()) return bad_field("encoding", "must be u8, s16, s24, s32 or f32");
  return whole_number(request, "sample_rate", 8'000, 192'000, media::speech_rate).and_then([&](int rate) {
    return whole_number(request, "channels", 1, 8, 1).transform([&](int channels) {
      return media::PcmFormat{rate, channels, encoding->second};
    });
  });
}

}  // namespace watchword::server
