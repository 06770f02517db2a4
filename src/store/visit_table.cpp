#include "store/visit_table.hpp"

#include "base/json_object.hpp"

namespace watchword::store {
namespace {

Json spell_visitor(const events::Visitor& visitor) {
  return {visitor.track,
          visitor.label,
          Json(visitor.zones),
          Json(visitor.lines),
          to_epoch_ms(visitor.seen.from),
          to_epoch_ms(visitor.seen.to),
          visitor.alerting,
          visitor.absence ? Json(visitor.absence->count()) : Json()};
}

events::Visitor visitor_in(const Json& stored) {
  events::Visitor visitor{stored.at(0),
                          stored.at(1),
                          stored.at(2),
                          stored.at(3),
                          {from_epoch_ms(stored.at(4)), from_epoch_ms(stored.at(5))},
                          stored.at(6)};
  if (!stored.at(7).is_null()) visitor.absence = UtcTime::duration(stored.at(7).get<std::int64_t>());
  return visitor;
}

std::string details_of(const events::Visit& visit) {
  Json visitors = Json::array();
  for (const events::Visitor& visitor : visit.visitors) visitors.push_back(spell_visitor(visitor));
  const events::VisitPicture& picture = visit.picture;
  return json_text({{"alert", visit.severity == events::Severity::alert},
                    {"visitors", visitors},
                    {"triggers", visit.triggers},
                    {"watchwords", visit.watchwords},
                    {"picture", {to_epoch_ms(picture.time), picture.rank, picture.event, picture.stored}},
                    {"quiet", to_epoch_ms(visit.quiet_until)},
                    {"admits", to_epoch_ms(visit.admits_until)},
                    {"interrupted", visit.interrupted}});
}

/// In the order of `visit_columns`, without the id.
Row values_of(const events::Visit& visit) {
  return {visit.camera, visit.start,    visit.end,        visit.lasts ? Value(visit.quiet_until) : Value(),
          visit.raised, visit.revision, details_of(visit)};
}

std::string track_term(std::int64_t track) { return formatted("{}{}", track_term_prefix, track); }

std::set<std::string> terms_of(const events::Visit& visit) {
  std::set<std::string> terms{visit_term(visit.severity, "", "")};
  for (const events::Visitor& visitor : visit.visitors) {
    terms.insert(track_term(visitor.track));
    for (const auto severity : {std::optional(visit.severity), std::optional<events::Severity>()}) {
      terms.insert(visit_term(severity, visitor.label, ""));
      for (const std::string& zone : visitor.zones)
        terms.insert({visit_term(severity, "", zone), visit_term(severity, visitor.label, zone)});
    }
  }
  return terms;
}

/// `into` is a table with its columns.
void insert_rows(Transaction& sql, std::string_view into, const Rows& rows) {
  constexpr std::size_t rows_at_once = 50;
  for (std::size_t first = 0; first < rows.size(); first += rows_at_once) {
    Statement tuples;
    for (const Row& row : std::span(rows).subspan(first, std::min(rows_at_once, rows.size() - first))) {
      std::string names;
      for (const Value& value : row) names += "," + tuples.bind(value);
      tuples.sql += formatted(",({})", names.substr(1));
    }
    sql.run(formatted("INSERT INTO {} VALUES {} ON CONFLICT DO NOTHING", into, tuples.sql.substr(1)),
            tuples.parameters);
  }
}

constexpr std::string_view term_table = "visit_terms (term, camera, start_ms, visit)";

void delete_terms(Transaction& sql, const events::Visit& visit, const std::set<std::string>& terms) {
  if (terms.empty()) return;
  Statement listed{.parameters = {visit.camera, visit.start, visit.id}};
  for (const std::string& term : terms) listed.sql += "," + listed.bind(term);
  sql.run(formatted("DELETE FROM visit_terms WHERE camera = $1 AND start_ms = $2 AND visit = $3 AND term IN ({})",
                    listed.sql.substr(1)),
          listed.parameters);
}

}  // namespace

events::Visit visit_in(const Row& row) {
  const Json details = Json::parse(row[7].text());
  const Json& picture = details.at("picture");
  events::Visit visit{.id = row[0].integer(),
                      .camera = row[1].text(),
                      .start = row[2].time(),
                      .end = row[3].time(),
                      .lasts = !row[4].is_null(),
                      .severity = details.at("alert") ? events::Severity::alert : events::Severity::activity,
                      .triggers = details.at("triggers"),
                      .watchwords = details.at("watchwords"),
                      .picture = {from_epoch_ms(picture.at(0)), picture.at(1), picture.at(2), picture.at(3)},
                      .revision = row[6].integer(),
                      .raised = row[5].time(),
                      .quiet_until = from_epoch_ms(details.at("quiet")),
                      .admits_until = from_epoch_ms(details.at("admits")),
                      .interrupted = details.at("interrupted")};
  for (const Json& visitor : details.at("visitors")) visit.visitors.push_back(visitor_in(visitor));
  return visit;
}

std::string visit_term(std::optional<events::Severity> severity, std::string_view label, std::string_view zone) {
  // No name holds a tab.
  return formatted("{}\t{}\t{}", !severity ? "" : severity == events::Severity::alert ? "!" : "-", label, zone);
}

void insert_visits(Transaction& sql, std::span<events::Visit> visits) {
  Rows rows;
  Rows terms;
  for (events::Visit& visit : visits) {
    if (visit.id == 0) {
      visit.id = sql.value(R"(INSERT INTO visits (camera, start_ms, end_ms, closes_ms, raised_ms, revision, details)
                              VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id)",
                           values_of(visit))
                     .integer();
    } else {
      rows.emplace_back(values_of(visit)).emplace_back(visit.id);
    }
    for (const std::string& term : terms_of(visit)) terms.push_back({term, visit.camera, visit.start, visit.id});
  }
  insert_rows(sql, "visits (camera, start_ms, end_ms, closes_ms, raised_ms, revision, details, id)", rows);
  insert_rows(sql, term_table, terms);
}

void update_visit(Transaction& sql, const events::Visit& before, const events::Visit& after) {
  Row values = values_of(after);
  values.front() = after.id;
  sql.run(R"(UPDATE visits SET start_ms = $2, end_ms = $3, closes_ms = $4, raised_ms = $5, revision = $6, details = $7
             WHERE id = $1)",
          values);
  std::set<std::string> gone = terms_of(before);
  Rows added;
  for (const std::string& term : terms_of(after)) {
    if (before.start != after.start || gone.erase(term) == 0)
      added.push_back({term, after.camera, after.start, after.id});
  }
  delete_terms(sql, before, gone);
  insert_rows(sql, term_table, added);
}

std::size_t delete_visits(Transaction& sql, const Statement& condition, std::size_t limit) {
  const Rows rows = sql.run(
      formatted("SELECT {} FROM visits v WHERE {} ORDER BY v.start_ms LIMIT {}", visit_columns, condition.sql, limit),
      condition.parameters);
  for (const Row& row : rows) {
    const events::Visit visit = visit_in(row);
    delete_terms(sql, visit, terms_of(visit));
    sql.run("DELETE FROM visits WHERE id = $1", {visit.id});
  }
  return rows.size();
}

void read_words(Transaction& sql, std::span<events::Visit> visits) {
  if (visits.empty()) return;
  std::map<std::int64_t, std::string*> texts;
  std::string ids;
  for (events::Visit& visit : visits) {
    visit.text.clear();
    texts[visit.id] = &visit.text;
    ids += formatted(",{}", visit.id);
  }
  // Given a join, PostgreSQL may read all the speech that there is.
  for (const Row& row : sql.run(formatted(R"(
      SELECT v.id, (SELECT string_agg(e.text, ' ' ORDER BY e.time_ms, e.id) FROM events e
                    WHERE e.camera = v.camera AND e.type = 'speech' AND e.time_ms BETWEEN v.start_ms AND v.end_ms)
      FROM visits v WHERE v.id IN ({}))",
                                          ids.substr(1)))) {
    if (!row[1].is_null()) *texts.at(row[0].integer()) = row[1].text();
  }
}

std::int64_t visit_of_track(Transaction& sql, const std::string& camera, std::int64_t track, TimeRange during) {
  // Older versions used a track's number again after a restart.
  return sql
      .value(R"(SELECT t.visit FROM visit_terms t CROSS JOIN visits v
                WHERE t.term = $1 AND t.camera = $2 AND t.start_ms BETWEEN $3 AND $4 AND v.id = t.visit AND v.end_ms >= $5
                ORDER BY t.start_ms LIMIT 1)",
             {track_term(track), camera, during.from - events::Visit::longest, during.to + events::max_delay,
              during.from - events::max_delay})
      .integer();
}

}  // namespace watchword::store
