#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "store/database.hpp"
#include "store/event_table.hpp"
#include "store/page_position.hpp"
#include "store/search.hpp"

namespace watchword::store {
namespace {

constexpr std::size_t most_types = 20;

Position position_of(const events::Event& event) { return {to_epoch_ms(event.time), event.id}; }

/// One empty type stands for all.
std::set<std::string> types_in(std::string_view list) {
  std::set<std::string> types;
  for (const auto type : std::views::split(list, ',')) types.emplace(trim(std::string_view(type)));
  types.erase("");
  return types.empty() ? std::set<std::string>{""} : types;
}

/// A page's query, checked.
struct Selection {
  EventQuery query;
  Search search;
  Position before;
  int limit;

  /// Each statement reads one index backwards. Only with a `term` is it a search.
  Statement statement(const std::set<std::string>& types, const std::string& term) const {
    Statement made{formatted("SELECT {} FROM ", event_columns),
                   {query.from.value_or(all_time.from), before.time_ms, before.id, limit}};
    const auto [time, id] = term.empty() ? std::pair("e.time_ms", "e.id") : std::pair("t.time_ms", "t.event");
    // SQLite keeps the order of a CROSS JOIN.
    made.sql += term.empty() ? "events e WHERE"
                             : formatted("terms t CROSS JOIN events e WHERE t.term = {} AND e.id = t.event AND",
                                         made.bind(term));
    made.sql += formatted(" {0} >= $1 AND ({0}, {1}) < ($2, $3)", time, id);
    for (const auto& [column, value] :
         {std::pair("camera", query.camera), {"label", query.label}, {"zone", query.zone}}) {
      if (!value.empty()) made.sql += formatted(" AND e.{} = {}", column, made.bind(value));
    }
    if (!types.contains("")) {
      std::string names;
      for (const std::string& type : types) names += "," + made.bind(type);
      made.sql += formatted(" AND e.type IN ({})", names.substr(1));
    }
    search.narrow(made);
    made.sql += formatted(" ORDER BY {} DESC, {} DESC LIMIT $4", time, id);
    return made;
  }

  std::vector<events::Event> run(Transaction& sql) const {
    sql.walk_indexes();
    std::vector<Statement> statements;
    const auto types = types_in(query.type);
    if (trim(query.text).empty()) {
      for (const std::string& type : types) statements.push_back(statement({type}, ""));
    } else if (const std::string term = search.rarest_term(sql, query.camera); !term.empty()) {
      statements.push_back(statement(types, term));
    }
    std::vector<events::Event> events;
    for (const Statement& each : statements)
      std::ranges::transform(sql.run(each.sql, each.parameters), std::back_inserter(events), event_in);
    return events;
  }
};

}  // namespace

Result<EventPage> Database::find_events(const EventQuery& query) const {
  if (types_in(query.type).size() > most_types) {
    return std::unexpected(Error{Fault::invalid, formatted("type may list {} types at most", most_types), "type"});
  }
  const auto before = Position::of_page(query.cursor, query.to, query.limit);
  if (!before) return std::unexpected(before.error());
  auto search = Search::parse(query.text);
  if (!search) return std::unexpected(search.error());

  const int limit = std::min(query.limit, largest_page);
  Selection selection{query, *search, *before, limit + 1};  // The extra row shows whether there is another page.
  const auto cameras = query.among && query.camera.empty() ? *query.among : std::set{query.camera};
  return engine().run(Access::read, [&](Transaction& sql) {
    EventPage page;
    for (const std::string& camera : cameras) {
      selection.query.camera = camera;
      std::ranges::move(selection.run(sql), std::back_inserter(page.events));
    }
    std::ranges::sort(page.events, std::greater(), position_of);
    if (std::ssize(page.events) > limit) {
      page.events.resize(limit);
      page.next = position_of(page.events.back()).cursor();
    }
    if (!trim(query.text).empty()) {
      for (const events::Event& event : page.events) page.matches[event.id] = search->first_match(event);
    }
    return page;
  });
}

}  // namespace watchword::store
