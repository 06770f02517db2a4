#include "server/routes/time_fields.hpp"

#include "server/routes/replies.hpp"

namespace watchword::server {
namespace {

std::unexpected<Error> not_a_time(const std::string& name) {
  return bad_field(name, "must be a time such as 2026-01-02T03:04:05Z");
}

}  // namespace

Result<std::optional<UtcTime>> optional_time(const Fields& fields, const std::string& name) {
  std::string text = field(fields, name);
  if (text.empty()) return std::nullopt;
  // People leave the "+" of an offset unescaped, which makes it a space.
  if (text.size() > 6 && text[text.size() - 6] == ' ') text[text.size() - 6] = '+';
  if (const auto time = parse_rfc3339(text)) return time;
  return not_a_time(name);
}

Result<UtcTime> required_time(const Fields& fields, const std::string& name) {
  return optional_time(fields, name).and_then([&](std::optional<UtcTime> time) -> Result<UtcTime> {
    if (!time) return not_a_time(name);
    return *time;
  });
}

Result<TimeRange> time_range(const Fields& fields, std::optional<TimeRange> usual) {
  const auto end = [&](const std::string& name, UtcTime TimeRange::* member) {
    return usual && field(fields, name).empty() ? Result<UtcTime>((*usual).*member) : required_time(fields, name);
  };
  const auto from = end("from", &TimeRange::from);
  if (!from) return std::unexpected(from.error());
  return end("to", &TimeRange::to).and_then([&](UtcTime to) -> Result<TimeRange> {
    if (to <= *from) return bad_field("to", "must be later than from");
    return TimeRange{*from, to};
  });
}

}  // namespace watchword::server
