#include "store/visits.hpp"

#include "base/text.hpp"
#include "store/page_position.hpp"
#include "store/search.hpp"
#include "store/visit_table.hpp"

namespace watchword::store {
namespace {

Position place_of(const events::Visit& visit) { return {to_epoch_ms(visit.start), visit.id}; }

UtcTime seen_mark(Transaction& sql, const std::string& account) {
  return sql.value("SELECT seen_ms FROM visit_marks WHERE account = $1", {account}).time();
}

/// One page's search, for one camera or for all.
class VisitSelection {
 public:
  VisitSelection(Transaction& sql, const VisitQuery& query, std::string camera, Position before, int limit)
      : sql_(sql), query_(query), camera_(std::move(camera)), before_(before), limit_(limit) {
    if (query.severity || !query.label.empty() || !query.zone.empty())
      term_ = visit_term(query.severity, query.label, query.zone);
    if (query.unseen) skip_what_is_seen();
  }

  /// Reads one index backwards.
  std::vector<events::Visit> by_index() {
    const auto [table, id] = term_.empty() ? std::pair("v", "v.id") : std::pair("t", "t.visit");
    Statement made = start(term_.empty() ? "visits v" : "visit_terms t CROSS JOIN visits v", table, id);
    if (!term_.empty()) made.sql += formatted(" AND t.term = {} AND v.id = t.visit", made.bind(term_));
    made.sql += formatted(" ORDER BY {}.start_ms DESC, {} DESC LIMIT {}", table, id, limit_);
    return read(made);
  }

  /// Goes back through the speech that matches, until no older speech could belong to a visit of this page.
  std::vector<events::Visit> by_words(const Search& search) {
    std::vector<events::Visit> found;
    const std::string term = search.rarest_term(sql_, camera_);
    std::set<std::int64_t> tried;
    for (Position next{before_.time_ms + UtcTime::duration(events::Visit::longest).count()}; !term.empty();) {
      const Rows spoken = speech_before(next, search, term);
      std::string ids;
      for (const Row& row : spoken) {
        if (!row[2].is_null() && tried.insert(row[2].integer()).second) ids += formatted(",{}", row[2].integer());
      }
      if (!ids.empty()) {
        Statement made = start("visits v", "v", "v.id");
        made.sql += formatted(" AND v.id IN ({})", ids.substr(1));
        if (!term_.empty()) {
          made.sql += formatted(R"( AND (SELECT 1 FROM visit_terms t WHERE t.term = {} AND t.camera = v.camera
                                         AND t.start_ms = v.start_ms AND t.visit = v.id) = 1)",
                                made.bind(term_));
        }
        std::ranges::move(read(made), std::back_inserter(found));
      }
      if (spoken.size() < speech_at_once) break;
      next = {spoken.back()[0].integer(), spoken.back()[1].integer()};
      const auto is_settled = [&](const events::Visit& visit) { return to_epoch_ms(visit.start) > next.time_ms; };
      if (std::ranges::count_if(found, is_settled) >= limit_) break;
    }
    return found;
  }

 private:
  static constexpr std::size_t speech_at_once = 250;
  /// A count stops here, since more would only take longer to say that they are common.
  static constexpr std::int64_t many = 5000;

  /// With few unseen, a search for them would otherwise read on through all that are seen.
  void skip_what_is_seen() {
    mark_ = seen_mark(sql_, query_.account);
    const Row unseen = sql_.run(R"(SELECT count(*), min(start_ms) FROM (
                                     SELECT start_ms FROM visits WHERE raised_ms > $1 ORDER BY raised_ms LIMIT $2) AS few)",
                                {mark_, many})
                           .at(0);
    if (unseen[0].integer() < many) from_ = std::max(from_, unseen[1].is_null() ? all_time.to : unseen[1].time());
  }

  /// `ordered` is the table whose index is read.
  Statement start(std::string_view tables, std::string_view ordered, std::string_view id) const {
    Statement made{formatted("SELECT {0} FROM {1} WHERE {2}.start_ms >= $1 AND ({2}.start_ms, {3}) < ($2, $3)",
                             visit_columns, tables, ordered, id),
                   {from_, before_.time_ms, before_.id}};
    if (!camera_.empty()) made.sql += formatted(" AND {}.camera = {}", ordered, made.bind(camera_));
    if (query_.unseen) {
      made.sql += formatted(" AND v.raised_ms > {}", made.bind(mark_));
      made.sql += formatted(R"( AND NOT EXISTS (SELECT 1 FROM visit_views w WHERE w.visit = v.id AND w.account = {}
                                                AND w.seen_ms >= v.raised_ms))",
                            made.bind(query_.account));
    }
    return made;
  }

  /// Each row has an event's time and id, and its visit.
  Rows speech_before(Position position, const Search& search, const std::string& term) const {
    Statement made{R"(
        SELECT t.time_ms, t.event, (SELECT CASE WHEN v.end_ms >= e.time_ms THEN v.id END FROM visits v
                                    WHERE v.camera = e.camera AND v.start_ms <= e.time_ms ORDER BY v.start_ms DESC LIMIT 1)
        FROM terms t CROSS JOIN events e
        WHERE t.term = $1 AND e.id = t.event AND t.time_ms >= $2 AND (t.time_ms, t.event) < ($3, $4))",
                   {term, from_, position.time_ms, position.id}};
    if (!camera_.empty()) made.sql += " AND e.camera = " + made.bind(camera_);
    search.narrow(made);
    made.sql += formatted(" ORDER BY t.time_ms DESC, t.event DESC LIMIT {}", speech_at_once);
    return sql_.run(made.sql, made.parameters);
  }

  std::vector<events::Visit> read(const Statement& statement) const {
    std::vector<events::Visit> visits;
    std::ranges::transform(sql_.run(statement.sql, statement.parameters), std::back_inserter(visits), visit_in);
    return visits;
  }

  Transaction& sql_;
  const VisitQuery& query_;
  const std::string camera_;
  const Position before_;
  const int limit_;
  UtcTime from_ = query_.from.value_or(all_time.from);
  UtcTime mark_;
  std::string term_;  ///< Empty unless a severity, label or zone is asked for.
};

/// Adds the words, and what the account has seen.
void complete_page(Transaction& sql, VisitPage& page, const std::string& account) {
  read_words(sql, page.visits);
  const UtcTime mark = seen_mark(sql, account);
  std::string ids;
  for (const events::Visit& visit : page.visits) {
    if (visit.raised <= mark) page.seen.insert(visit.id);
    if (visit.raised > mark) ids += formatted(",{}", visit.id);
  }
  if (ids.empty()) return;
  for (const Row& row : sql.run(formatted(R"(SELECT w.visit FROM visit_views w CROSS JOIN visits v WHERE w.visit IN ({})
                                             AND w.account = $1 AND v.id = w.visit AND w.seen_ms >= v.raised_ms)",
                                          ids.substr(1)),
                                {account})) {
    page.seen.insert(row[0].integer());
  }
}

}  // namespace

Result<VisitPage> Visits::find(const VisitQuery& query) const {
  const auto before = Position::of_page(query.cursor, query.to, query.limit);
  if (!before) return std::unexpected(before.error());
  const auto search = Search::parse(query.text);
  if (!search) return std::unexpected(search.error());
  const int limit = std::min(query.limit, largest_page);
  const auto cameras = query.among && query.camera.empty() ? *query.among : std::set{query.camera};
  return database_.engine().run(Access::read, [&](Transaction& sql) {
    // A visit is stamped a moment before others can read it.
    VisitPage page{.as_of = sql.now() - std::chrono::milliseconds(250)};
    sql.walk_indexes();
    for (const std::string& camera : cameras) {
      VisitSelection selection(sql, query, camera, *before, limit + 1);  // The extra row shows whether more follow.
      std::ranges::move(trim(query.text).empty() ? selection.by_index() : selection.by_words(*search),
                        std::back_inserter(page.visits));
    }
    std::ranges::sort(page.visits, std::greater(), place_of);
    if (std::ssize(page.visits) > limit) {
      page.visits.resize(limit);
      page.next = place_of(page.visits.back()).cursor();
    }
    // What is on the page has been seen with it, however new it is.
    for (const events::Visit& visit : page.visits) page.as_of = std::max(page.as_of, visit.raised);
    complete_page(sql, page, query.account);
    return page;
  });
}

Result<VisitPage> Visits::find_one(std::int64_t id, const std::string& account) const {
  return database_.engine().run(Access::read, [&](Transaction& sql) {
    const Rows rows = sql.run(formatted("SELECT {} FROM visits v WHERE id = $1", visit_columns), {id});
    if (rows.empty()) throw Refused(fail(Fault::not_found, "there is no visit {}", id).error());
    VisitPage page{{visit_in(rows[0])}};
    complete_page(sql, page, account);
    return page;
  });
}

Result<std::vector<events::Visit>> Visits::during(const std::string& camera, TimeRange range, int limit) const {
  return database_.engine().run(Access::read, [&](Transaction& sql) {
    std::vector<events::Visit> visits;
    std::ranges::transform(sql.run(formatted(R"(SELECT {} FROM visits v WHERE camera = $1 AND start_ms >= $2
                                                AND start_ms < $4 AND end_ms >= $3 ORDER BY start_ms LIMIT $5)",
                                             visit_columns),
                                   {camera, range.from - events::Visit::longest, range.from, range.to, limit}),
                           std::back_inserter(visits), visit_in);
    read_words(sql, visits);
    return visits;
  });
}

Result<std::string> Visits::picture(std::int64_t id) const {
  return database_.engine().run(Access::read, [&](Transaction& sql) {
    return sql.value("SELECT jpeg FROM visit_pictures WHERE visit = $1", {id}).bytes();
  });
}

Result<> Visits::mark_seen(const std::string& account, std::int64_t id) const {
  return database_.engine().run(Access::write, [&](Transaction& sql) {
    sql.run(R"(INSERT INTO visit_views (visit, account, seen_ms) SELECT id, $2, raised_ms FROM visits WHERE id = $1
               ON CONFLICT (visit, account) DO UPDATE SET seen_ms = excluded.seen_ms)",
            {id, account});
  });
}

Result<> Visits::mark_all_seen(const std::string& account, std::optional<UtcTime> as_of) const {
  return database_.engine().run(Access::write, [&](Transaction& sql) {
    const UtcTime mark = std::max(seen_mark(sql, account), std::min(as_of.value_or(all_time.to), sql.now()));
    sql.run(
        "INSERT INTO visit_marks (account, seen_ms) VALUES ($1, $2) ON CONFLICT (account) DO UPDATE SET seen_ms = $2",
        {account, mark});
    sql.run("DELETE FROM visit_views WHERE account = $1 AND seen_ms <= $2", {account, mark});
  });
}

}  // namespace watchword::store
