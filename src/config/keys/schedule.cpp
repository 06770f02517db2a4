#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "config/keys/keys.hpp"
#include "config/limits.hpp"

namespace watchword::config {
namespace {

using Days = std::bitset<7>;

constexpr std::array<std::string_view, 7> day_names{"mondays", "tuesdays",  "wednesdays", "thursdays",
                                                    "fridays", "saturdays", "sundays"};

/// Two letters are enough to tell them apart.
std::optional<std::size_t> parse_day(std::string_view word) {
  word = trim(word);
  if (word.ends_with('.')) word.remove_suffix(1);
  if (word == "weds") word = "wed";
  const auto found = std::ranges::find_if(day_names, [&](std::string_view name) { return name.starts_with(word); });
  if (word.size() < 2 || found == day_names.end()) return std::nullopt;
  return found - day_names.begin();
}

std::optional<Days> parse_days(std::string_view text) {
  if (text == "weekdays" || text == "weekday") return 0x1F;
  if (text == "weekends" || text == "weekend") return 0x60;
  if (text == "daily" || text == "every day" || text == "everyday" || text == "all") return 0x7F;
  std::optional<std::size_t> first = parse_day(text);
  std::optional<std::size_t> last = first;
  for (const std::string_view dash : {"-", "–", "—", "..", " to "}) {
    if (const auto at = text.find(dash); at != std::string_view::npos) {
      first = parse_day(text.substr(0, at));
      last = parse_day(text.substr(at + dash.size()));
    }
  }
  if (!first || !last) return std::nullopt;
  Days days;
  for (std::size_t day = *first; !days[*last]; day = (day + 1) % days.size()) days.set(day);
  return days;
}

Days read_days(const Field& field) {
  Days days;
  for (const std::string& word : field.words()) {
    const auto named = parse_days(to_lower(word));
    if (!named) field.refuse("takes days such as mon, Monday, mon-fri or weekends, with commas between them");
    days |= *named;
  }
  return days.none() ? ~days : days;
}

std::optional<std::chrono::minutes> parse_time_of_day(std::string text) {
  if (text == "midnight") text = "0";
  if (text == "noon") text = "12";
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '.' || letter == 'h'; });
  const bool afternoon = text.ends_with("pm");
  const bool twelve_hours = afternoon || text.ends_with("am");
  if (twelve_hours) text.resize(text.size() - 2);
  if (std::ranges::count(text, ':') == 2 && text.ends_with(":00")) text.resize(text.size() - 3);
  if (text.size() > 3 && text[text.size() - 3] == ':') text.erase(text.size() - 3, 1);
  if (text.empty() || text.size() > 4 || text.find_first_not_of("0123456789") != std::string::npos) return std::nullopt;

  const std::int64_t digits = *parse_integer(text) * (text.size() <= 2 ? 100 : 1);
  std::int64_t hour = digits / 100;
  if (digits % 100 > 59 || digits > 2400 || (twelve_hours && (hour < 1 || hour > 12))) return std::nullopt;
  if (twelve_hours) hour = hour % 12 + (afternoon ? 12 : 0);
  return std::chrono::minutes(hour * 60 + digits % 100);
}

std::chrono::minutes read_time_of_day(const Field& field) {
  const std::string text = to_lower(field.text());
  // 7.30 is half past seven, but nobody knows what 1.5 is.
  const bool fraction = text.size() > 2 && text[text.size() - 2] == '.' && text.back() != 'm';
  const auto time = fraction ? std::nullopt : parse_time_of_day(text);
  if (!time) field.refuse("must be a time of day, such as 7:00, 22:30 or 6pm");
  return *time;
}

std::string spell_time_of_day(std::chrono::minutes time) {
  return formatted("{:02}:{:02}", time.count() / 60, time.count() % 60);
}

Value declare_days(Days& days) {
  Value value = as::custom(Value::Kind::words, days, read_days).otherwise("all");
  for (std::size_t day = 0; day < day_names.size(); ++day) {
    value.choices.push_back(day_names.at(day).substr(0, 3));
    if (days[day] && !days.all()) value.current.push_back(value.choices.back());
  }
  return value;
}

Value declare_time_of_day(std::chrono::minutes& time) {
  return as::custom(Value::Kind::text, time, read_time_of_day, spell_time_of_day(time));
}

Value declare_window(TimeWindow& window) {
  return as::map({
      {"days", declare_days(window.days),
       "The window starts on these days. `Monday`, `fri-mon`, `weekdays` and `weekends` work too."},
      {"from", declare_time_of_day(window.from), "The window starts at this time, such as `7:00`, `22:30` or `6pm`."},
      {"to", declare_time_of_day(window.to),
       "The window ends at this time, on the next day unless it is after `from`."},
  });
}

}  // namespace

Value declare_schedule(std::vector<TimeWindow>& schedule) {
  TimeWindow each;
  Value value = as::list(0, limits::time_windows, declare_window(each).called("AlertWindow")).otherwise("always");
  for (TimeWindow& window : schedule) value.current.push_back(declare_window(window).spelled());
  return std::move(value).read_by([&schedule](const Field& field) {
    for (const Field& item : field.maps(limits::time_windows, "[{days: mon-fri, from: 22:00, to: 6:00}]")) {
      TimeWindow& window = schedule.emplace_back();
      declare_window(window).read(item);
      if (window.from == std::chrono::days(1)) item.refuse("a day starts at 0:00, so `from` cannot be 24:00");
    }
  });
}

std::string read_time_zone(const Field& field) {
  std::string typed = to_lower(trim(field.exact_text()));
  if (typed.empty()) return {};
  std::ranges::replace(typed, ' ', '_');
  std::vector<std::string> names;
  for (const auto& zone : std::chrono::get_tzdb().zones) names.emplace_back(zone.name());
  for (const auto& link : std::chrono::get_tzdb().links) names.emplace_back(link.name());
  for (const std::string& name : names) {
    if (to_lower(name) == typed) return name;
  }
  const auto city =
      std::ranges::find_if(names, [&](const std::string& name) { return to_lower(name).ends_with("/" + typed); });
  field.refuse(formatted("must be an IANA time zone, such as {}",
                         city != names.end() ? *city : nearest_word(typed, names).value_or("Europe/Berlin")));
}

}  // namespace watchword::config
