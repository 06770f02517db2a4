#include "server/routes/evidence/export_texts.hpp"

#include <ranges>

#include "base/version.hpp"
#include "server/routes/evidence/local_time.hpp"
#include "speech/recognizer.hpp"
#include "store/visits.hpp"

namespace watchword::server {
namespace {

using OrderedJson = nlohmann::ordered_json;

constexpr std::array export_kind_names{"original", "masked", "timestamped", "time_lapse", "captions", "transcript"};
constexpr int most_listed_visits = 2000;

OrderedJson both_clocks(UtcTime time, const ExportOrder& order) {
  return {{"utc", format_rfc3339(time)}, {"local", LocalTime(time, *order.zone).rfc3339()}};
}

void add_range(OrderedJson& out, TimeRange range, const ExportOrder& order) {
  out["from"] = both_clocks(range.from, order);
  out["to"] = both_clocks(range.to, order);
}

OrderedJson manifest_entry(const ExportedFile& file, const ExportOrder& order) {
  OrderedJson out;
  out["name"] = file.entry.name;
  out["camera"] = order.cameras[file.camera].id;
  out["kind"] = export_kind_names.at(std::to_underlying(file.kind));
  add_range(out, file.range, order);
  if (file.kind <= ExportKind::time_lapse) out["masked"] = file.masked;
  if (file.kind == ExportKind::time_lapse) out["speed"] = order.time_lapse.value_or(1);
  if (file.lead_in) out["lead_in_from"] = both_clocks(*file.lead_in, order);
  out["bytes"] = file.entry.bytes;
  out["sha256"] = file.entry.sha256;
  return out;
}

OrderedJson manifest_entry(const ExportOrder::Camera& camera, std::span<const events::Visit> visits,
                           const ExportOrder& order) {
  OrderedJson out;
  out["id"] = camera.id;
  out["gaps"] = out["visits"] = OrderedJson::array();
  for (const archive::Gap& gap : camera.plan.gaps) {
    OrderedJson& entry = out["gaps"].emplace_back();
    add_range(entry, gap.range, order);
    entry["cause"] = archive::Gap::cause_names.at(std::to_underlying(gap.cause));
  }
  for (const events::Visit& visit : visits.first(std::min<std::size_t>(visits.size(), most_listed_visits))) {
    OrderedJson& entry = out["visits"].emplace_back();
    entry["id"] = visit.id;
    add_range(entry, {visit.start, visit.end}, order);
    entry["severity"] = events::severity_names.at(std::to_underlying(visit.severity));
    entry["labels"] = visit.labels();
    entry["zones"] = visit.zones();
  }
  out["more_visits"] = visits.size() > most_listed_visits;
  return out;
}

}  // namespace

std::string export_folder(const ExportOrder& order, std::size_t camera) {
  // The number also keeps apart names that differ only in case, and disarms those that Windows reserves.
  std::string name = formatted("{}-{}", camera + 1, order.cameras[camera].id);
  const auto is_unsafe = [](unsigned char byte) {
    return byte <= ' ' || byte == 0x7F || std::string_view(R"(<>:"/\|?*.)").contains(static_cast<char>(byte));
  };
  std::ranges::replace_if(name, is_unsafe, '_');
  return name;
}

Result<std::string> export_transcript(const store::Database& database, const ExportOrder& order, std::size_t camera) {
  constexpr std::size_t most_lines = 100'000;
  const auto longest_utterance = std::chrono::ceil<UtcTime::duration>(speech::Recognizer::longest_window);
  store::EventQuery query{.camera = order.cameras[camera].id,
                          .type = "speech",
                          .from = std::max(order.range.from - longest_utterance, store::all_time.from),
                          .to = order.range.to,
                          .limit = 1000};
  std::vector<std::string> lines;
  do {
    const auto page = database.find_events(query);
    if (!page) return std::unexpected(page.error());
    for (const events::Event& event : page->events) {
      if (event.time >= order.range.from || event.end() > order.range.from)
        lines.push_back(formatted("{}  {}\n", LocalTime(event.time, *order.zone).readable(), event.text));
    }
    query.cursor = page->next;
  } while (!query.cursor.empty() && lines.size() < most_lines);
  if (!query.cursor.empty()) lines.emplace_back("(Earlier words are left out. Export a shorter range to get them.)\n");
  std::string text;
  for (const std::string& line : lines | std::views::reverse) text += line;
  return text;
}

Result<std::string> export_manifest(const store::Database& database, const ExportOrder& order,
                                    std::span<const ExportedFile> files) {
  OrderedJson out;
  out["program"] = formatted("Watchword {}", version);
  out["created"] = both_clocks(order.created, order);
  out["created_by"] = order.maker.empty() ? OrderedJson() : OrderedJson(order.maker);
  out["time_zone"] = order.zone->name();
  add_range(out, order.range, order);
  for (const ExportedFile& file : files) out["files"].push_back(manifest_entry(file, order));
  for (const ExportOrder::Camera& camera : order.cameras) {
    const auto visits = store::Visits(database).during(camera.id, order.range, most_listed_visits + 1);
    if (!visits) return std::unexpected(visits.error());
    out["cameras"].push_back(manifest_entry(camera, *visits, order));
  }
  return out.dump(2, ' ', false, OrderedJson::error_handler_t::replace) + '\n';
}

}  // namespace watchword::server
