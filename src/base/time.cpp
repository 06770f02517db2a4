#include "base/time.hpp"

#include <algorithm>
#include <format>
#include <sstream>

namespace watchword {

UtcTime utc_now() { return std::chrono::floor<UtcTime::duration>(std::chrono::system_clock::now()); }

UtcTime to_utc(MediaTime time) {
  // The offset is read afresh, so stored times follow the host's clock when it is set.
  const Duration age = to_media_time(mono_now()) - time;
  return std::chrono::round<UtcTime::duration>(std::chrono::system_clock::now() - age);
}

std::string format_rfc3339(UtcTime time) { return std::format("{:%FT%TZ}", time); }

std::optional<UtcTime> parse_rfc3339(std::string_view text) {
  if (text.find('-') != 4) return std::nullopt;  // The parser would take "26" for the year 26.
  std::string spelled(text);
  if (spelled.size() > 10 && spelled[10] == ' ') spelled[10] = 'T';
  std::ranges::transform(spelled, spelled.begin(), [](unsigned char letter) { return std::toupper(letter); });
  if (spelled.ends_with('Z')) spelled.replace(spelled.size() - 1, 1, "+00:00");

  // The fraction is cut to the three digits that UtcTime holds; the parser refuses more.
  if (const auto dot = spelled.find('.'); dot != std::string::npos) {
    const auto end = std::min(spelled.find_first_not_of("0123456789", dot + 1), spelled.size());
    if (end > dot + 4) spelled.erase(dot + 4, end - dot - 4);
  }
  std::istringstream stream(spelled);
  UtcTime time;
  stream >> std::chrono::parse("%FT%T%Ez", time);
  if (!stream || stream.peek() != EOF) return std::nullopt;
  return time;
}

}  // namespace watchword
