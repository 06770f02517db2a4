#include <nlohmann/json.hpp>

#include "server/routes/replies.hpp"
#include "server/routes/routes.hpp"
#include "server/routes/time_fields.hpp"

namespace watchword::server {
namespace {

/// A spreadsheet runs a cell that begins like a formula, unless an apostrophe stands before it.
std::string csv_cell(std::string_view text) {
  const auto first = text.find_first_not_of(' ');
  const bool formula = first != std::string_view::npos && std::string_view("=+-@\t\r").contains(text[first]);
  if (!formula && text.find_first_of("\",;\r\n") == std::string_view::npos) return std::string(text);
  std::string cell = formula ? "\"'" : "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

/// The CSV has no column for the heading, so rows that differ only in that are one.
std::vector<store::Count> summed_over_headings(const std::vector<store::Count>& counts) {
  const auto key = [](const store::Count& each) {
    return std::tie(each.time, each.camera, each.kind, each.name, each.direction, each.label);
  };
  std::vector<store::Count> summed;
  for (const store::Count& each : counts) {
    if (!summed.empty() && key(summed.back()) == key(each)) {
      summed.back().count += each.count;
    } else {
      summed.push_back(each);
    }
  }
  return summed;
}

Response counts_as_csv(const std::vector<store::Count>& counts) {
  // Excel takes a file for UTF-8 only by its byte order mark.
  std::string text = "\uFEFFtime,camera,kind,name,direction,label,count\r\n";
  for (const store::Count& each : summed_over_headings(counts)) {
    text += formatted("{},{},{},{},{},{},{}\r\n", format_rfc3339(each.time), csv_cell(each.camera), each.kind,
                      csv_cell(each.name), each.direction, csv_cell(each.label), each.count);
  }
  return {200,
          "text/csv; charset=utf-8",
          std::move(text),
          {{"Content-Disposition", "attachment; filename=\"counts.csv\""}}};
}

Response counts_as_json(const std::vector<store::Count>& counts) {
  auto described = nlohmann::json::array();
  for (const store::Count& each : counts) {
    described.push_back({{"time", format_rfc3339(each.time)},
                         {"camera", each.camera},
                         {"kind", each.kind},
                         {"name", each.name},
                         {"direction", text_or_null(each.direction)},
                         {"label", each.label},
                         {"count", each.count}});
    if (!each.heading.empty()) described.back()["heading"] = each.heading;
  }
  return json_reply({{"counts", described}});
}

Result<Response> find_counts(const store::Database& database, const Request& request) {
  constexpr int most_buckets = 10'000;
  const std::string format = field(request.query, "format");
  if (!format.empty() && format != "json" && format != "csv") return bad_field("format", "must be json or csv");
  const auto range = time_range(request.query);
  if (!range) return std::unexpected(range.error());
  const auto seconds = whole_number(request, "interval", 1, 366 * 86'400, 3600);
  if (!seconds) return std::unexpected(seconds.error());
  const std::chrono::seconds interval(*seconds);
  if (range->to - range->from > interval * most_buckets)
    return bad_field("interval", formatted("cuts the range into more than {} parts", most_buckets));
  return database.counts(field(request.query, "camera"), *range, interval)
      .transform([&](std::vector<store::Count> counts) {
        std::erase_if(counts, [&](const store::Count& count) { return !request.caller.rights.sees(count.camera); });
        return counts;
      })
      .transform(format == "csv" ? counts_as_csv : counts_as_json);
}

}  // namespace

void add_count_route(Router& router, const Backend& backend, sched::Executor& history) {
  router.reply_on(history, "GET", "/api/v1/counts", [&database = backend.database](const Call& call) {
    return reply_or_error(find_counts(database, call.request()));
  });
}

}  // namespace watchword::server
