#include "config/quantities.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>

#include "base/text.hpp"
#include "base/words.hpp"

namespace watchword::config {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

std::optional<double> seconds_in(std::string_view unit) {
  using Seconds = std::chrono::duration<double>;
  if (is_among(unit, {"ms", "msec", "millisecond", "milliseconds"})) return 0.001;
  if (is_among(unit, {"s", "sec", "secs", "second", "seconds"})) return 1;
  if (is_among(unit, {"m", "min", "mins", "minute", "minutes"})) return 60;
  if (is_among(unit, {"h", "hr", "hrs", "hour", "hours"})) return 3600;
  if (is_among(unit, {"d", "day", "days"})) return 86400;
  if (is_among(unit, {"w", "wk", "wks", "week", "weeks"})) return 7 * 86400;
  if (is_among(unit, {"mo", "mos", "mon", "mth", "mths", "month", "months"}))
    return Seconds(std::chrono::months(1)).count();
  if (is_among(unit, {"y", "yr", "yrs", "year", "years"})) return Seconds(std::chrono::years(1)).count();
  return std::nullopt;
}

std::string_view take_unit(std::string_view& text) {
  text = trim(text);
  const std::string_view unit(text.begin(),
                              std::ranges::find_if(text, [](unsigned char c) { return std::isalpha(c) == 0; }));
  text = trim(text.substr(unit.size()));
  return unit;
}

}  // namespace

std::optional<double> take_number(std::string_view& text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), value);
  if (error != std::errc() || !std::isfinite(value)) return std::nullopt;
  text.remove_prefix(end - text.data());
  return value;
}

Result<> check_separators(std::string_view text) {
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789.,"));
  const auto mark = number.find_first_of(".,");
  if (mark == 0 || mark == std::string_view::npos || mark + 1 == number.size()) return {};
  const std::string_view whole = number.substr(0, mark);
  const std::string_view rest = number.substr(mark + 1);
  if (rest.find_first_not_of(decimal_digits) != std::string_view::npos) {
    return fail(Fault::invalid, "has separators in its number; leave out those between thousands");
  }
  if (rest.size() == 3 && whole.size() <= 3 && whole.front() != '0') {
    const std::string_view decimals = rest.substr(0, rest.find_last_not_of('0') + 1);
    return fail(Fault::invalid,
                "is ambiguous, since {} is read differently in different countries; write {}{} or {}{}{}{}", number,
                whole, rest, whole, decimals.empty() ? "" : ".", decimals, decimals.size() == 3 ? "0" : "");
  }
  if (number[mark] == '.') return {};
  return fail(Fault::invalid, "has a comma in its number; write {}.{}, with a point", whole, rest);
}

Result<double> parse_seconds(std::string_view text, bool age) {
  const auto no_duration = fail(Fault::invalid, "must be a duration, such as {}",
                                age ? "12h, 14d, 2 weeks, 6 months or 1 year" : "500ms, 1.5s, 2min or 1h");
  const std::string spaced = with_plain_spaces(text);
  double total = 0;
  std::optional<double> last_unit;
  for (std::string_view rest = trim(spaced); !rest.empty() || !last_unit;) {
    const Result<> separated = check_separators(rest);
    const auto count = take_number(rest);
    if (!separated && rest.starts_with(',')) return std::unexpected(separated.error());
    const std::string_view typed = take_unit(rest);
    const auto unit = typed.empty() && !last_unit && rest.empty() ? 1 : seconds_in(to_lower(typed));
    if (!count || !unit || (last_unit && (*unit >= *last_unit || *count < 0))) return no_duration;
    // Three decimals of a second are milliseconds, and the standard spelling has them.
    if (!separated && *unit != 1) return std::unexpected(separated.error());
    if (last_unit != 3600 && (typed == "M" || (typed == "m" && age))) {
      return fail(Fault::invalid, "is ambiguous, since {0} could be months or minutes; write {1} months or {1}min",
                  typed, *count);
    }
    total += *count * *unit;
    last_unit = unit;
  }
  return total;
}

Result<double> parse_bytes(std::string_view text) {
  const std::string spaced = with_plain_spaces(text);
  std::string_view rest = trim(spaced);
  if (const Result<> separated = check_separators(rest); !separated) return std::unexpected(separated.error());
  const auto count = take_number(rest);
  const std::string_view typed = take_unit(rest);
  std::string unit = to_lower(typed);
  if (unit.ends_with("bytes") || unit.ends_with("bits")) unit.pop_back();
  if (count && rest.empty() && is_among(unit, {"", "b", "byte"})) return *count;

  constexpr std::array<std::string_view, 4> prefixes{"kilo", "mega", "giga", "tera"};
  for (std::size_t index = 0; count && rest.empty() && index < prefixes.size(); ++index) {
    const std::string prefix(prefixes.at(index));
    if (unit.front() != prefix.front()) continue;
    const std::string_view tail = std::string_view(unit).substr(unit.starts_with(prefix) ? prefix.size() : 1);
    const char letter = std::string_view("KMGT")[index];
    // Whoever types "gb" leaves out capitals; whoever types "Gb" may know the difference.
    if (tail == "bit" || (typed.front() == letter && typed.back() == 'b')) {
      return fail(Fault::invalid, "is ambiguous, since {} counts bits; write {}{}{}B for bytes", typed, *count, letter,
                  tail == "ib" ? "i" : "");
    }
    if (tail.empty()) return fail(Fault::invalid, "needs its whole unit; write {0}{1}B, or {0}{1}iB", *count, letter);
    if (is_among(tail, {"b", "byte", "ib"})) return *count * std::pow(tail == "ib" ? 1024.0 : 1000.0, index + 1);
  }
  return fail(Fault::invalid, "must be a size, such as 500MB or 4 GiB");
}

}  // namespace watchword::config
