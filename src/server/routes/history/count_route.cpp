#include <nlohmann/json.hpp>

#include "server/http/replies.hpp"
#include "server/routes/routes.hpp"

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

void describe_count(JsonObject& out, const store::Count& count) {
  static constexpr std::array<std::string_view, 2> kinds{"line", "zone"};
  out.name("Count");
  out.add("time", count.time);
  out.add("camera", count.camera);
  out.add("kind", Choice{count.kind, kinds});
  out.add("name", count.name);
  out.add("direction", text_or_null(count.direction));
  out.add("label", count.label);
  out.add("count", count.count);
  out.add_if(!count.heading.empty(), "heading", Choice{count.heading, events::heading_names});
}

void describe_counts(JsonObject& out, const std::vector<store::Count>& counts) {
  out.add("counts", counts, describe_count, "Empty intervals are left out");
}

struct CountQuery {
  std::string camera;
  std::string format = "json";
  TimeRange range;
  int interval = 3600;
};

void read_count_query(Input& in, CountQuery& query) {
  static constexpr std::array<std::string_view, 2> formats{"json", "csv"};
  constexpr int most_buckets = 10'000;
  in.query("camera", query.camera);
  in.query("format", query.format, {.choices = formats});
  in.range(Place::query, query.range, true);
  in.query("interval", query.interval, {.about = "Seconds", .least = 1, .most = 366 * 86'400});
  in.require(query.range.to - query.range.from <= std::chrono::seconds(query.interval) * most_buckets, "interval",
             formatted("cuts the range into more than {} parts", most_buckets));
}

Result<Response> find_counts(const store::Database& database, const Call& call, const CountQuery& query) {
  return database.counts(query.camera, query.range, std::chrono::seconds(query.interval))
      .transform([&](std::vector<store::Count> counts) {
        std::erase_if(counts, [&](const store::Count& count) { return !call.rights().sees(count.camera); });
        return query.format == "csv" ? counts_as_csv(counts) : json_reply(to_json(counts, describe_counts));
      });
}

}  // namespace

void add_count_route(Router& router, const store::Database& database) {
  router.add(
      {"GET", "/api/v1/counts", Right::login, On::database, "getCounts", "Line crossings and zone entries over time"},
      read_count_query, std::bind_front(find_counts, std::cref(database)),
      Replies{{json_content(describe_counts), {"text/csv"}}});
}

}  // namespace watchword::server
